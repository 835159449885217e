"""The `@tool` functions of a bundle's tools/python, found by parsing."""

import ast
import keyword
import warnings

Function = ast.FunctionDef | ast.AsyncFunctionDef
PACKAGE = "omnigent_client"
# They join the agent's own files, so that its tools import as they are.
STAND_INS = {
    f"{PACKAGE}/__init__.py": "from .tools import tool\n",
    f"{PACKAGE}/tools.py": (
        "def tool(function=None, **options):\n"
        '    """Stands in for Omnigent\'s decorator."""\n'
        "    return function or (lambda function: function)\n"
    ),
}


def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def functions_in(module: ast.Module) -> dict[str, Function]:
    return {node.name: node for node in module.body if isinstance(node, Function)}


def tools_in(module: ast.Module) -> list[str]:
    spellings = {"tool", *(alias.asname for alias in _imports(module) if alias.name == "tool")}

    def marks(node: ast.expr) -> bool:
        node = node.func if isinstance(node, ast.Call) else node
        return node.id in spellings if isinstance(node, ast.Name) else getattr(node, "attr", "") == "tool"

    return [name for name, function in functions_in(module).items() if any(map(marks, function.decorator_list))]


def lacking(module: ast.Module) -> list[str]:
    """What it takes from Omnigent besides the decorator."""
    arguments = (each for function in functions_in(module).values() for each in ast.walk(function.args))
    state = ["tool_state"] if any(getattr(each, "arg", "") == "tool_state" for each in arguments) else []
    return [alias.name for alias in _imports(module) if alias.name not in ("tool", "tools")] or state


def _imports(module: ast.Module) -> list[ast.alias]:
    found = (node for node in module.body if isinstance(node, ast.ImportFrom))
    return [alias for node in found if (node.module or "").startswith(PACKAGE) for alias in node.names]


def with_tools(source: str, wanted: dict[str, tuple[str, str]]) -> tuple[str, list[str]]:
    """The module with just these tools, each given as its callable and description, and the names of those it has."""
    if (module := parse(source)) is None:
        return source, []
    functions, marked = functions_in(module), tools_in(module)
    if set(marked) == wanted.keys() and all(path.endswith(f".{name}") for name, (path, _) in wanted.items()):
        return source, marked
    kept = {
        name: (functions[path.rpartition(".")[2]], description)
        for name, (path, description) in wanted.items()
        if path.rpartition(".")[2] in functions and name.isidentifier() and not keyword.iskeyword(name)
    }
    if marked:  # Omnigent would offer those too, whether they are wanted or not.
        return source, []
    plain = "".join(f"_plain_{name} = {function.name}\n" for name, (function, _) in kept.items())
    wrappers = "".join(_wrapper(name, function, description) for name, (function, description) in kept.items())
    return f"{source.rstrip()}\n\n\nfrom {PACKAGE} import tool as _tool\n\n{plain}{wrappers}", list(kept)


def _wrapper(name: str, function: Function, description: str) -> str:
    arguments = function.args
    passed = [each.arg for each in arguments.posonlyargs]
    passed += [f"{each.arg}={each.arg}" for each in (*arguments.args, *arguments.kwonlyargs)]
    passed += [f"**{arguments.kwarg.arg}"] if arguments.kwarg else []
    define, wait = ("async def", "await ") if isinstance(function, ast.AsyncFunctionDef) else ("def", "")
    return (
        f"\n\n@_tool(strict=False)\n{define} {name}({ast.unparse(arguments)}):\n"
        f"    {description or ast.get_docstring(function) or name!r}\n"
        f"    return {wait}_plain_{name}({', '.join(passed)})\n"
    )
