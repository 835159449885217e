"""Find an agent's Python among its own files, by parsing it. Nothing here imports or runs any of it."""

import ast
import symtable
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import PathFinder

from runtime.sandbox.python import package_folders
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, Location, did_you_mean


@dataclass(frozen=True)
class Outline:
    names: frozenset[str] | None
    """What the module defines, or None where only running it would tell."""
    imports: tuple[str, ...]
    """Every dotted path that may be a module which it imports."""
    required: tuple[tuple[str, int], ...]
    """The top-level packages that it cannot load without, each with its line."""


def check_callable(location: Location, path: str, files: OwnFiles) -> Iterator[Finding]:
    """Check `module.function`, and take the files that it needs."""
    module, _, name = path.rpartition(".")
    package = module.partition(".")[0]
    try:
        if not all(part.isidentifier() for part in path.split(".")) or not module:
            raise ValueError(f'"{path}" is not of the form module.function.')
        file = _file_of(module, files)
        if package in sys.stdlib_module_names:
            if file:
                raise ValueError(f'Python has its own "{package}", which hides {file}. Rename yours.')
        elif file is None:
            message = f'There is no file "{module.replace(".", "/")}.py" among the agent\'s own. Add it.'
            yield Finding("needs", location, message)
        else:
            yield from take_module(location, module, files)
            names = _outline(file, files.taken[file]).names
            if names is not None and name not in names:
                advice = did_you_mean(name, sorted(names)) if names else "It defines nothing."
                raise ValueError(f'{file} has no function "{name}". {advice}')
    except ValueError as error:
        yield Finding("error", location, str(error))


def take_module(location: Location, module: str, files: OwnFiles) -> Iterator[Finding]:
    """The module, the local modules that it imports, and the other text files of their packages."""
    waiting, seen, packages = [module], set(), set()
    while waiting:
        name = waiting.pop()
        if not name or name in seen or name.partition(".")[0] in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if file := _file_of(name, files):
            outline = _outline(file, files.taken[file])
            waiting += outline.imports
            packages |= {file.partition("/")[0]} if "/" in file else set()
            for needed, line in outline.required:
                if not _can_import(needed, files):
                    message = f'{file}, line {line}: "{needed}" is not installed, nor among the agent\'s own files.'
                    yield Finding("needs", location, message)
    for other in (path for package in sorted(packages) for path in files.names_in(package)):
        try:
            files.read(other)
        except ValueError as error:
            yield Finding("warning", location, f"{other} is left out. {error}")


def _file_of(module: str, files: OwnFiles) -> str | None:
    stem = module.replace(".", "/")
    return next((path for path in (f"{stem}/__init__.py", f"{stem}.py") if files.read(path) is not None), None)


def _can_import(package: str, files: OwnFiles) -> bool:
    if package in sys.stdlib_module_names or package == "__main__" or _file_of(package, files):
        return True
    return bool(PathFinder.find_spec(package, list(map(str, package_folders()))) or files.names_in(package))


@lru_cache(maxsize=32)
def _outline(file: str, text: str) -> Outline:
    try:
        with warnings.catch_warnings(action="ignore"):
            source = text.removeprefix("\ufeff")
            tree, table = ast.parse(source, file), symtable.symtable(source, file, "exec")
    except SyntaxError as error:
        raise ValueError(f"{file}, line {error.lineno or 1}: {error.msg}.") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"{file} cannot be read as Python.") from error
    names = frozenset(each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported())
    imports = tuple(path for node in ast.walk(tree) for path in _imported_by(node, file))
    required = {
        path.partition(".")[0]: node.lineno for node in tree.body for path in _imported_by(node, file) if path != "*"
    }
    is_open = "__getattr__" in names or any(path.endswith("*") for path in imports)
    return Outline(None if is_open else names, imports, tuple(required.items()))


def _imported_by(node: ast.AST, file: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = [*(file.split("/")[: -node.level] if node.level else []), *([node.module] if node.module else [])]
        yield from (".".join([*base, alias.name]) for alias in node.names)
