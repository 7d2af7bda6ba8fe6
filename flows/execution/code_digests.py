"""Digests of the source code that a task can execute."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

PACKAGE_PREFIX = "subloc."


class ParsedModule(NamedTuple):
    source: bytes
    tree: ast.Module
    imported_modules: list[str]


@cache
def compute_module_digest(module: str) -> str:
    """Return a digest of `module` and of the subloc modules that it imports, transitively."""
    return _hash_sources(_collect_dependencies([module]))


@cache
def compute_function_digest(module: str, function_name: str) -> str:
    """Return a digest of `module` and of the transitive dependencies of one of its functions.

    An import of `module` counts only if the function refers to it, directly or through other
    definitions of `module`. So the imports of the code that submits a task are not in its key.
    """
    return _hash_sources({module, *list_function_dependencies(module, function_name)})


def list_function_dependencies(module: str, function_name: str) -> set[str]:
    """Return the subloc modules that a top-level function uses, and their transitive imports."""
    tree = _parse_module(module).tree
    names = {function_name}
    while True:
        used = [statement for statement in tree.body if _is_used(statement, names)]
        nodes = (node for statement in used for node in ast.walk(statement))
        referenced = {node.id for node in nodes if isinstance(node, ast.Name)}
        if referenced <= names:
            break
        names |= referenced
    imports = _iterate_imports(ast.walk(tree))
    return _collect_dependencies(imported for name, imported in imports if name in names)


def _is_used(statement: ast.stmt, names: set[str]) -> bool:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name in names
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in names
        case ast.TypeAlias(name=ast.Name(id=name)):
            return name in names
    return True  # any other statement can have side effects


def _collect_dependencies(modules: Iterable[str]) -> set[str]:
    visited, pending = set(), list(modules)
    while pending:
        if (module := pending.pop()) not in visited:
            visited.add(module)
            pending += _parse_module(module).imported_modules
    return visited


def _hash_sources(modules: Iterable[str]) -> str:
    sources = (_parse_module(module).source for module in sorted(modules))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


@cache
def _parse_module(module: str) -> ParsedModule:
    spec = find_spec(module)
    assert spec and spec.origin, module
    source = Path(spec.origin).read_bytes()
    tree = ast.parse(source)
    return ParsedModule(source, tree, [each for _, each in _iterate_imports(ast.walk(tree))])


def _iterate_imports(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """Yield the bound name and the imported module, for each import from subloc in `nodes`."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name.startswith(PACKAGE_PREFIX):
                    yield alias.asname or alias.name.partition(".")[0], alias.name
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names if node.module.startswith(PACKAGE_PREFIX) else ():
                yield alias.asname or alias.name, node.module
                if _is_submodule(node.module, alias.name):
                    yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _is_submodule(package: str, name: str) -> bool:
    spec = find_spec(package)
    return bool(spec and spec.submodule_search_locations and find_spec(f"{package}.{name}"))
