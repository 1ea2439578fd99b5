"""The one exception that gitmem raises on purpose, and the exit code of each kind."""

from typing import Any, Literal

Code = Literal[
    "usage",
    "invalid_path",
    "invalid_frontmatter",
    "too_large",
    "not_found",
    "ambiguous",
    "section_not_found",
    "ambiguous_section",
    "stale",
    "exists",
    "count_mismatch",
    "superseded",
    "conflict",
    "immutable",
    "locked",
    "no_concept",
    "orphaned",
    "secret",
    "protected",
    "session",
    "busy",
    "remote",
    "unsupported_repo",
    "io",
]

EXIT_CODES: dict[int, tuple[Code, ...]] = {
    2: ("usage", "invalid_path", "invalid_frontmatter", "too_large"),
    3: ("not_found", "ambiguous", "section_not_found", "ambiguous_section"),
    4: ("stale", "exists", "count_mismatch", "superseded", "conflict"),
    5: ("immutable", "locked", "no_concept", "orphaned", "secret", "protected", "session"),
    6: ("busy", "remote", "unsupported_repo", "io"),
}


class GitmemError(Exception):
    """A refusal or failure. `hint` is the next thing to do; `details` join the JSON error and are attributes."""

    def __init__(self, code: Code, message: str, hint: str = "", **details: Any) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint
        self.details = details

    def __str__(self) -> str:
        return self.message

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["details"][name]
        except KeyError:
            raise AttributeError(name) from None

    @property
    def exit_code(self) -> int:
        return next(number for number, codes in EXIT_CODES.items() if self.code in codes)

    def to_json(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.message, "hint": self.hint, **self.details}}


def unexpected(failure: Exception, hint: str) -> GitmemError:
    """The error that a surface reports for an exception that gitmem did not raise on purpose."""
    return GitmemError("io", f"Unexpected failure: {type(failure).__name__}: {failure}", hint)
