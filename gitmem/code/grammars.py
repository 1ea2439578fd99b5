"""What gitmem needs to know about each language's tree-sitter grammar. A grammar is loaded when it is first used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _named_by(child: str, kinds: str) -> dict[str, str]:
    return dict.fromkeys(kinds.split(), child)


@dataclass(frozen=True)
class Grammar:
    """Kinds of syntax node, by the part that they play. Each mapping gives the field that holds the node's name."""

    package: str
    functions: Mapping[str, str]
    types: Mapping[str, str]
    minor: Mapping[str, str]
    """Variables, fields, prototypes and blocks of methods: a function or a type of the same name comes first."""
    strings: frozenset[str]
    wrappers: frozenset[str] = frozenset()
    """Parents that belong to the definition inside them, such as `export` and `template`."""
    prefixes: frozenset[str] = frozenset()
    """Earlier siblings that belong to it: decorators and attributes."""
    lambdas: frozenset[str] = frozenset()
    """Values that make a variable a function."""
    either_quote: bool = False
    """Whether 'a' and "a" are the same string."""
    blocks: frozenset[str] = frozenset()
    """Runs of statements whose nesting only their indentation shows."""
    macros: bytes = field(default=b"", repr=False)
    """A pattern whose one group is hidden from the parser, which cannot expand macros."""
    entry: str = "language"

    def parse(self, data: bytes) -> "Node":
        from tree_sitter import Language, Parser

        if self.macros:
            data = re.sub(self.macros, _blanked, data)
        language = vars(import_module(self.package))[self.entry]()
        return Parser(Language(language)).parse(data).root_node


def _blanked(match: re.Match[bytes]) -> bytes:
    """Spaces in place of the macro, so that every offset stays."""
    start, end = (at - match.start() for at in match.span(match.lastindex or 0))
    return match[0][:start] + b" " * (end - start) + match[0][end:]


_PYTHON = Grammar(
    "tree_sitter_python",
    functions=_named_by("name", "function_definition"),
    types=_named_by("name", "class_definition"),
    minor=_named_by("left", "assignment type_alias_statement"),
    strings=_kinds("string"),
    wrappers=_kinds("decorated_definition"),
    lambdas=_kinds("lambda"),
    either_quote=True,
    blocks=_kinds("module block"),
)
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    functions=_named_by(
        "name",
        "function_declaration generator_function_declaration method_definition "
        "function_expression generator_function function_signature method_signature abstract_method_signature",
    ),
    types=_named_by(
        "name",
        "class class_declaration abstract_class_declaration interface_declaration "
        "type_alias_declaration enum_declaration",
    ),
    minor={
        **_named_by("name", "variable_declarator public_field_definition property_signature enum_assignment"),
        **_named_by("name", "internal_module module"),
        "field_definition": "property",
        "assignment_expression": "left",
        "pair": "key",
    },
    strings=_kinds("string template_string regex"),
    wrappers=_kinds("export_statement lexical_declaration variable_declaration ambient_declaration"),
    prefixes=_kinds("decorator"),
    lambdas=_kinds("arrow_function function_expression generator_function"),
    either_quote=True,
)
_TYPESCRIPT = replace(_JAVASCRIPT, package="tree_sitter_typescript", entry="language_typescript")
_TSX = replace(_TYPESCRIPT, entry="language_tsx")
_GO = Grammar(
    "tree_sitter_go",
    functions=_named_by("name", "function_declaration method_declaration"),
    types=_named_by("name", "type_spec type_alias"),
    minor=_named_by("name", "const_spec var_spec field_declaration method_elem"),
    strings=_kinds("interpreted_string_literal raw_string_literal rune_literal"),
    lambdas=_kinds("func_literal"),
)
_RUST = Grammar(
    "tree_sitter_rust",
    functions=_named_by("name", "function_item function_signature_item macro_definition"),
    types=_named_by("name", "struct_item enum_item union_item trait_item type_item"),
    minor={**_named_by("name", "const_item static_item mod_item field_declaration enum_variant"), "impl_item": "type"},
    strings=_kinds("string_literal raw_string_literal char_literal"),
    prefixes=_kinds("attribute_item"),
)
_JAVA = Grammar(
    "tree_sitter_java",
    functions=_named_by(
        "name",
        "method_declaration constructor_declaration compact_constructor_declaration "
        "annotation_type_element_declaration",
    ),
    types=_named_by(
        "name",
        "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    ),
    minor={**_named_by("declarator", "field_declaration constant_declaration"), "enum_constant": "name"},
    strings=_kinds("string_literal character_literal"),
)
_C = Grammar(
    "tree_sitter_c",
    functions={"function_definition": "declarator"},
    types={
        **_named_by("name", "struct_specifier union_specifier enum_specifier class_specifier"),
        **_named_by("name", "alias_declaration concept_definition"),
        "type_definition": "declarator",
    },
    minor={
        **_named_by("declarator", "declaration field_declaration"),
        **_named_by("name", "preproc_def preproc_function_def enumerator namespace_definition"),
    },
    strings=_kinds("string_literal raw_string_literal char_literal"),
    wrappers=_kinds("template_declaration"),
)
_CPP = replace(
    _C,
    package="tree_sitter_cpp",
    # As in `class DB_EXPORT Pool {` and `void Wait() LOCKS_EXCLUDED(mutex) {`.
    macros=rb"\b(?:class|struct) +([A-Z][A-Z0-9_]+) +(?=\w+(?: +final)?\s*[:{])"
    rb"|\)(?: const)?\s+([A-Z]+_[A-Z_]+(?:\([^()\n]*\))?)(?=\s*\{)",
)

_BY_SUFFIX = {
    suffix: grammar
    for grammar, suffixes in (
        (_PYTHON, "py pyi pyw"),
        (_JAVASCRIPT, "js jsx mjs cjs"),
        (_TYPESCRIPT, "ts mts cts"),
        (_TSX, "tsx"),
        (_GO, "go"),
        (_RUST, "rs"),
        (_JAVA, "java"),
        (_C, "c"),
        (_CPP, "h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp"),
    )
    for suffix in suffixes.split()
}


def suffix_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def grammar_for(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(suffix_of(path))
