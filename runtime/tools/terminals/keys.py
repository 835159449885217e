"""Keys by their tmux names, as the bytes that a Linux console sends."""

import re

from runtime.tools.tool import ToolFailed

NAMED = {
    **{"enter": "\r", "tab": "\t", "btab": "\x1b\t", "escape": "\x1b", "space": " ", "bspace": "\x7f"},
    **{"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[1~", "end": "\x1b[4~"},
    **dict.fromkeys(("ic", "insert"), "\x1b[2~"),
    **dict.fromkeys(("dc", "delete"), "\x1b[3~"),
    **dict.fromkeys(("ppage", "pageup", "pgup"), "\x1b[5~"),
    **dict.fromkeys(("npage", "pagedown", "pgdn"), "\x1b[6~"),
    **{f"f{number}": f"\x1b[[{letter}" for number, letter in enumerate("ABCDE", start=1)},
    **{f"f{number}": f"\x1b[{code}~" for number, code in enumerate((17, 18, 19, 20, 21, 23, 24), start=6)},
    **{"esc": "\x1b", "backspace": "\x7f", "c-space": "\0"},
}
KEY = re.compile(r"(?P<meta>M-)?(?:(?:C-|\^)(?P<control>[@-_a-z])|(?P<plain>.+))")


def pressed(keys: str) -> str:
    return "".join(map(_key, keys.split()))


def _key(name: str) -> str:
    found = KEY.fullmatch(name)
    assert found
    meta, plain = "\x1b" if found["meta"] else "", found["plain"]
    if found["control"]:
        return meta + chr(ord(found["control"]) & 0x1F)
    if len(plain) == 1 or plain.lower() in NAMED:
        return meta + NAMED.get(plain.lower(), plain)
    raise ToolFailed(
        f'Nothing was sent: "{name[:40]}" is not a key. Put words in text. Keys are Enter, Tab, Escape, Space, '
        "BSpace, Up, Down, Left, Right, Home, End, PageUp, PageDown, Delete, F1 to F12, C-c, M-x, or one character."
    )
