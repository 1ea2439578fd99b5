"""Checks every request first.

Only this site's own pages may ask, only to read, and no response may run foreign code.
"""

import re
from urllib.parse import unquote_to_bytes

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that a forwarded one works: it is the name that a rebinding site cannot forge.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-cache, private",
}


class Gate:
    """Refuses the requests that are not allowed, and adds the security headers to every answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        # A file's name need not be UTF-8.
        scope["path"] = unquote_to_bytes(scope["raw_path"]).decode("utf-8", "surrogateescape")
        await (_refusal(scope["method"], Headers(scope=scope)) or self._app)(scope, receive, send_guarded)


def _refusal(method: str, headers: Headers) -> Response | None:
    """The response that refuses a request, if it must be. It is plain text, since a page would reveal the vault."""
    if not _OWN_HOST.fullmatch(headers.get("host", "")):
        return PlainTextResponse("This site answers only as 127.0.0.1 or localhost.\n", 403)
    if method not in ("GET", "HEAD"):
        return PlainTextResponse("This site only reads.\n", 405, {"Allow": "GET, HEAD"})
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if is_foreign and headers.get("sec-fetch-dest") != "document":
        return PlainTextResponse("Other sites may link here, but not embed or fetch anything.\n", 403)
    return None
