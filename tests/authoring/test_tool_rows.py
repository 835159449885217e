"""What a person reads of a tool's arguments and result."""

import json

import pytest
from django.template.loader import render_to_string

from authoring.conversations.tool_rows import DEEPEST_LAID_OUT, laid_out, shown_arguments
from runtime.events import ToolResult


def test_maps_and_lists_become_rows_in_which_nothing_hides():
    assert laid_out({"<b>\u202e": [{"n": 7}, "7", "<i>\u200b", [], ""]}) == (
        "<dl><div><dt>&lt;b&gt;&lt;U+202E&gt;</dt><dd><ol><li><dl><div><dt>n</dt><dd><i>7</i></dd></div></dl></li>"
        "<li>7</li><li>&lt;i&gt;&lt;U+200B&gt;</li><li><i>an empty list</i></li>"
        "<li><i>no text</i></li></ol></dd></div></dl>"
    )


def test_a_deep_or_long_value_is_shown_whole_in_few_rows():
    deep, long = laid_out(json.loads("[" * 100 + '"end"' + "]" * 100)), laid_out([*range(5000), "end"])
    assert (deep.count("<ol>"), long.count("<li>")) == (DEEPEST_LAID_OUT, 0) and "end" in deep and "end" in long


@pytest.mark.parametrize("arguments", [{"old": {"a": 1}, "new": None}, {"edits": []}, {"edits": [{"a": 1}, {"a": 2}]}])
def test_only_a_replacement_of_text_becomes_a_diff(arguments):
    assert dict(shown_arguments(arguments)) == arguments


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ('{"price":1.10}', "<dt>price</dt><dd>1.10</dd>"),
        ('["\\ud800"]', "<li>&lt;U+D800&gt;</li>"),
        ("[exit code 1]", ">[exit code 1]</pre>"),
        ("[" * 5000, "[[[</pre>"),
        ("[]", ">[]</pre>"),
        ("\x1b[1;31mred\x1b[0m", ">red</pre>"),
    ],
    ids=range(6),
)
def test_a_result_is_laid_out_if_it_is_data(output, shown):
    assert shown in render_to_string("events/parts/output.html", {"event": ToolResult(id="1", output=output)})
