"""Hash the source code that a definition can reach."""

import ast
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from beacon.storage.hashing import hash_json, hash_tree

MODULE_BODY, ALL_DEFINITIONS = "", "*"  # statements that bind no name; all that bind one
PACKAGE_DATA_NAMES = {"__file__", "__package__", "PackageLoader"}
LIBRARY_DIRECTORIES = {"site-packages", "dist-packages"}
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class ParsedModule(NamedTuple):
    """A module's top-level statements and imports, without docstrings."""

    definitions: dict[str, list[ast.stmt]]  # by the name that they bind
    imports: dict[str, list[str]]  # the dotted names that each imported name stands for


class SourceRecorder:
    """An import hook that records each project module's source as it is imported.

    A process keeps running the code that it imported, whatever is edited afterwards.
    """

    def __init__(self) -> None:
        self.sources: dict[str, bytes] = {}
        for module in list(sys.modules):
            self.find_spec(module)

    def find_spec(self, module: str, *_: Any) -> None:
        """Record the source of `module`, and leave the import to the other finders."""
        if is_project_module(module):
            self.sources[module] = _read_source(module)

    def get_source(self, module: str) -> bytes:
        """Return the source of `module` that this process runs, or would run."""
        return (module in sys.modules and self.sources.get(module)) or _read_source(module)


def hash_source(definitions: Iterable[tuple[str, str]], package: str = "") -> dict[str, str]:
    """Hash some definitions and all that they name, directly or indirectly.

    Comments, docstrings, formatting and installed libraries do not count. The package data that
    a definition reads does.

    Args:
        definitions: Pairs of a module and a top-level name in it.
        package: A top-level package that counts even if it is installed as a library.

    Returns:
        A hash per module.
    """
    pending = list(definitions)
    reached: dict[str, dict[str, str]] = defaultdict(dict)
    sources: dict[str, bytes] = {}
    while pending:
        module, name = pending.pop()
        is_included = module.partition(".")[0] == package or is_project_module(module)
        if is_included and name not in reached[module]:
            source = sources[module] = sources.get(module) or RECORDER.get_source(module)
            value, references, reads_data = _inspect_definition(module, source, name)
            reached[module][name] = value + (_hash_package_data(module) if reads_data else "")
            pending += [(module, MODULE_BODY), *references]
    hashes = {module: sorted(filter(None, found.values())) for module, found in reached.items()}
    return {module: hash_json(values) for module, values in sorted(hashes.items()) if values}


def is_project_module(module: str) -> bool:
    """Return whether `module` is ours or the user's, as opposed to an installed library's."""
    return _is_project_package(module.partition(".")[0])


@cache
def get_module_path(module: str) -> Path | None:
    """Return the source file of `module` without importing it, or None if it has none."""
    root, *parts = module.split(".")
    spec = _find_root_spec(root)
    if spec is None or not (locations := spec.submodule_search_locations):
        return Path(spec.origin) if spec and spec.origin and not parts else None
    base = Path(next(iter(locations)), *parts)
    return next((p for p in (base / "__init__.py", base.with_suffix(".py")) if p.is_file()), None)


@cache
def _is_project_package(root: str) -> bool:
    if root in sys.stdlib_module_names or root == "__main__":
        return False
    spec = _find_root_spec(root)
    location = spec and (spec.origin or next(iter(spec.submodule_search_locations or []), None))
    if not location or root == "beacon":
        return bool(location)
    path = Path(location)
    return not (LIBRARY_DIRECTORIES & {*path.parts} or path.is_relative_to(STANDARD_LIBRARY))


def _find_root_spec(root: str) -> ModuleSpec | None:
    return getattr(sys.modules.get(root), "__spec__", None) or PathFinder.find_spec(root)


def _read_source(module: str) -> bytes:
    path = get_module_path(module)
    return path.read_bytes() if path and path.suffix == ".py" and path.is_file() else b""


@cache
def _parse_module(module: str, source: bytes) -> ParsedModule:
    parsed, tree = ParsedModule(defaultdict(list), defaultdict(list)), ast.parse(source)
    package = (
        module
        if str(get_module_path(module)).endswith("__init__.py")
        else module.rpartition(".")[0]
    )
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, ast.Import):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                parsed.imports[name].append(alias.name if alias.asname else name)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                parsed.imports[alias.asname or alias.name].append(f"{origin}.{alias.name}")
        elif isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            node.body = node.body[bool(ast.get_docstring(node, clean=False)) :]
        pending += [
            child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)
        ]
    for statement in tree.body:
        for name in _list_bound_names(statement):
            parsed.definitions[name].append(statement)
    return parsed


def _list_bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.TypeAlias):
        return [statement.name.id]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]
    is_for_typing = isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"
    return (
        [] if is_for_typing or isinstance(statement, ast.Import | ast.ImportFrom) else [MODULE_BODY]
    )


@cache
def _inspect_definition(
    module: str, source: bytes, name: str
) -> tuple[str, list[tuple[str, str]], bool]:
    """Return the hash, the (module, name) references, and whether it reads package data."""
    definitions, imports = _parse_module(module, source)
    if name == ALL_DEFINITIONS:
        return "", [(module, each) for each in definitions | imports], False
    statements = definitions.get(name, [])
    names, tokens = {name}, list[Any]()
    _flatten_tree(statements, tokens, names)
    references = []
    for first, dot, rest in (word.partition(".") for word in names):
        if first in definitions:
            references.append((module, first))
        # A string may name a module for import_module.
        origins = imports.get(first, [first] if first == "beacon" and rest else [])
        references += [_locate_definition(origin + dot + rest) for origin in origins]
    value = hash_json(repr(tokens)) if statements else ""
    return value, references, bool(statements and names & PACKAGE_DATA_NAMES)


def _flatten_tree(value: Any, tokens: list[Any], names: set[str]) -> str | None:
    """Serialize a syntax tree to `tokens`, and add its dotted names, also in strings, to `names`.

    One pass replaces `ast.dump` and `ast.walk`, which took a quarter of a cached run.
    Returns the dotted name that `value` itself is, without adding it.
    """
    kind = type(value)
    tokens.append(len(value) if kind is list else kind.__name__)
    if kind is ast.Name:
        tokens.append(value.id)
        return str(value.id)
    if kind is ast.Attribute:
        tokens.append(value.attr)
        owner = _flatten_tree(value.value, tokens, names)
        return owner and f"{owner}.{value.attr}"
    if kind is ast.Constant and type(text := value.value) is str:
        names.update([text] if all(map(str.isidentifier, text.split("."))) else [])
    for child in value if kind is list else [getattr(value, field) for field in value._fields]:
        if not isinstance(child, (list, ast.AST)):
            tokens.append(child)
        elif name := _flatten_tree(child, tokens, names):
            names.add(name)
    return None


def _locate_definition(dotted: str) -> tuple[str, str]:
    module, *rest = dotted.split(".")
    while rest and get_module_path(f"{module}.{rest[0]}"):
        module = f"{module}.{rest.pop(0)}"
    return module, rest[0] if rest else ALL_DEFINITIONS


def _hash_package_data(module: str) -> str:
    """Hash the files beside `module`, and in the directories there that are not packages."""
    siblings = (get_module_path(module) or Path()).parent.glob("[!_.]*")
    data = (p for p in siblings if p.suffix != ".py" and not (p / "__init__.py").exists())
    return hash_json({path.name: hash_tree(path) for path in data})


RECORDER = SourceRecorder()
sys.meta_path.insert(0, RECORDER)
