"""Requests as a provider's prompt cache sees them: a list of blocks, of which it can reuse only a common start."""

import json
import re
from itertools import pairwise

LOOK_BACK = 20
"""How many blocks before a mark Anthropic searches for an earlier one."""
MOST_MARKS = 4
BYTES_A_TOKEN = 4
"""Within 1% of OpenAI's o200k tokenizer on the builder's prompt. Anthropic's is not public."""


def blocks_of(request):
    """Tools, then the prompt, then the history. Each is its text, and whether it has a mark."""
    system = request.get("system") or request.get("instructions") or []
    found = [("tool", tool) for tool in request.get("tools", [])] + [("system", each) for each in _listed(system)]
    for message in request.get("messages") or request["input"]:
        rest = {key: value for key, value in message.items() if key not in ("content", "id")}
        found += [(rest, block) for block in _listed(message.get("content") or "")]
    return [
        (json.dumps([place, {k: v for k, v in block.items() if k != "cache_control"}]), "cache_control" in block)
        for place, block in found
    ]


def _listed(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def reused(earlier, later):
    """The blocks of `later` that are read from the cache that `earlier` wrote."""
    old, new = blocks_of(earlier), blocks_of(later)
    common = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a[0] != b[0]), min(len(old), len(new))
    )
    if "system" in later:
        written, marks = ([at + 1 for at, (_, mark) in enumerate(blocks) if mark] for blocks in (old, new))
        assert len(marks) <= MOST_MARKS
        found = (end for end in written if end <= common and any(0 <= mark - end < LOOK_BACK for mark in marks))
        common = max(found, default=0)
    return [text for text, _ in new[:common]]


def assert_each_builds_on_the_last(requests):
    assert len(requests) > 1
    for earlier, later in pairwise(requests):
        assert reused(earlier, later) == [text for text, _ in blocks_of(earlier)]


def assert_share_prompt_and_tools(earlier, later):
    fixed = [
        text for text, _ in blocks_of(later) if re.match(r'\[("tool"|"system"|.*?"role": "(system|developer))', text)
    ]
    assert fixed and reused(earlier, later)[: len(fixed)] == fixed
