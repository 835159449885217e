"""Taking secrets out of text, in the spellings that programs give them by accident.

Only a whole value is masked. Masking parts would tell anyone who can make a tool echo a guess how much of it is right.
"""

import base64
import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from urllib.parse import quote, quote_plus

SHORTEST_MASKED = 6
LONGEST_CUT_WORD = 400
GAP = re.compile(r"(\n\[\d+ bytes are left out here\.\]\n)")
URL_SAFE = str.maketrans("+/", "-_")


def mask(text: str, secrets: Mapping[str, str]) -> str:
    """Line breaks inside a value are passed over: `base64` wraps its output, and a result's blocks are joined so."""
    joined = _one_line(text)
    found = sorted(
        (start, -len(spelling), name)
        for name, value in secrets.items()
        for spelling in _spellings(value)
        for start in _places(spelling, joined)
    )
    breaks = [each.start() - count for count, each in enumerate(re.finditer("[\r\n]", text))] if found else []
    pieces, done = [], 0
    for start, minus_length, name in found:
        first, last = (at + bisect_right(breaks, at) for at in (start, start - minus_length - 1))
        if last >= done:
            pieces += [text[done:first], f"[secret {name}]"]
            done = last + 1
    return _without_cut_words("".join([*pieces, text[done:]]))


def _spellings(value: str) -> set[str]:
    if len(_one_line(value)) < SHORTEST_MASKED:
        return set()
    raw = value.encode(errors="replace")
    escaped = [json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1]]
    escaped += [escaped[0].replace("/", "\\/"), html.escape(value), quote(raw), quote(raw, safe=""), quote_plus(raw)]
    encoded = [base64.b64encode(raw).decode()]
    # Inside a longer text, such as user:password, it has one of three forms, less the characters at its edges.
    for before, first in enumerate((0, 2, 3)):
        encoded.append(base64.b64encode(bytes(before) + raw).decode()[first : (before + len(raw)) * 4 // 3])
    encoded += [each.translate(URL_SAFE) for each in encoded]
    return {_one_line(each) for each in (value, *escaped, *encoded, raw.hex(), raw.hex().upper())}


def _one_line(text: str) -> str:
    return text.replace("\n", "").replace("\r", "")


def _places(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + len(part))


def _without_cut_words(text: str) -> str:
    """The sandbox drops the middle of long output, and the word on either side of the gap may be half a secret."""
    parts = GAP.split(text)
    for gap in range(1, len(parts), 2):
        parts[gap - 1] = _less_first_word(parts[gap - 1][::-1])[::-1]
        parts[gap + 1] = _less_first_word(parts[gap + 1])
    return "".join(parts)


def _less_first_word(text: str) -> str:
    return text[len(re.split(r"\s", text[:LONGEST_CUT_WORD], maxsplit=1)[0]) :]
