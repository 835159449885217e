"""The calls of one name in a Python file, with their literal arguments. The file is parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from runtime.spec.yaml_text import MAX_BYTES, MAX_VALUES, YamlDocument

LINE_END = re.compile(r"\r\n?")
TOO_DEEP = "The file is nested too deeply to be read."


class NotLiteral(Exception):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def calls_of(name: str, source: str) -> list[ast.Call]:
    """In the order of the file, and without those inside another's arguments."""
    found, waiting = [], list[ast.AST]([_parse(_plain(source))])
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Call) and name == getattr(node.func, "id", getattr(node.func, "attr", None)):
            found.append(node)
        else:
            waiting += ast.iter_child_nodes(node)
    return sorted(found, key=lambda call: (call.lineno, call.col_offset))


def texts_of(calls: Sequence[ast.Call], source: str) -> Iterator[str]:
    """Each alone, after enough blank lines to stay on its own."""
    lines = _plain(source).encode().split(b"\n")
    for call in calls:
        own = lines[call.lineno - 1 : call.end_lineno]
        own[-1] = own[-1][: call.end_col_offset]
        own[0] = own[0][call.col_offset :]
        yield "\n" * (call.lineno - 1) + b"\n".join(own).decode() + "\n"


def arguments_of(call: ast.Call, positions: Sequence[str]) -> tuple[YamlDocument, list[tuple[str, NotLiteral]]]:
    """Those that are literals, and what is wrong with the others."""
    document, faults = YamlDocument({}, {(): call.lineno}), []
    if len(call.args) > len(positions):
        faults.append(("", NotLiteral(f"This takes at most {len(positions)} arguments.", call.lineno)))
    named = [*zip(positions, call.args, strict=False), *((each.arg or "", each.value) for each in call.keywords)]
    for key, node in named[:1000]:
        try:
            if not key:
                raise NotLiteral("The file is not run, so ** is not expanded. Write each field out.", node.lineno)
            if (key,) in document.lines:
                raise NotLiteral(f'"{key}" is given twice. Keep one.', node.lineno)
            document.lines[key,] = node.lineno
            if isinstance(node, ast.List | ast.Tuple) and len(node.elts) <= MAX_VALUES:
                document.lines |= {(key, index): item.lineno for index, item in enumerate(node.elts)}
                document.data[key] = [_scalar(item) for item in node.elts]
            else:
                document.data[key] = _scalar(node)
        except NotLiteral as fault:
            faults.append((key, fault))
    return document, faults


def _plain(source: str) -> str:
    return LINE_END.sub("\n", source.removeprefix("\ufeff"))


def _parse(source: str) -> ast.Module:
    if found := re.search("[\0\ud800-\udfff]", source):
        raise NotLiteral("This line holds a character that is not text.", source.count("\n", 0, found.start()) + 1)
    if len(source.encode()) > MAX_BYTES:
        raise NotLiteral(f"The file is larger than {MAX_BYTES:,} bytes.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except SyntaxError as error:
        raise NotLiteral(f"This is not valid Python: {error.msg}.", error.lineno or 1) from error
    except (RecursionError, MemoryError, ValueError) as error:
        raise NotLiteral(TOO_DEEP) from error


def _scalar(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=None | bool() | float() as value):
            return value
        case ast.Constant(value=int(number)) if number < 10**30:
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(amount) | float(amount))) if amount < 10**30:
            return -amount
    pieces, waiting = [], [node]
    while waiting:
        match part := waiting.pop():
            case ast.BinOp(op=ast.Add()):
                waiting += (part.right, part.left)
            case ast.JoinedStr():
                waiting += reversed(part.values)
            case ast.Constant(value=str(piece)) if not re.search("[\0\ud800-\udfff]", piece):
                pieces.append(piece)
            case _:
                message = "The file is not run, so write this out as text, a number, True, False, None or a list."
                raise NotLiteral(message, part.lineno)
    return "".join(pieces)
