from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from runtime.spec.editing.edits import Choices, choices_of, new_file, rewrite
from runtime.spec.reader import read_agent
from runtime.text.changes import diff, merge

COMMENTED = """\
# Owned by support.
name: helper   # keep short
prompt: |
    Be formal.
os_env:
    sandbox:
        write_paths:
        - out  # reports only
policies:
    # Finance asked for this.
    cap:
        handler: cost_budget
        on: [request]
        factory_params: {max_cost_usd: 0.50}
"""


def changed(source, **changes):
    spec = read_agent(source).runnable()
    return rewrite(source, spec, replace(choices_of(spec), **changes))


def test_a_change_touches_only_its_own_line():
    assert changed(COMMENTED, prompt="Be kind.") == COMMENTED.replace("Be formal.", "Be kind.")
    assert changed(COMMENTED, max_cost_usd=2.5) == COMMENTED.replace("0.50", "2.5")
    windows = COMMENTED.replace("\n", "\r\n")
    assert changed(windows, prompt="Be kind.") == windows.replace("Be formal.", "Be kind.")


@st.composite
def choices(draw):
    shell = draw(st.booleans())
    return Choices(
        name=draw(st.sampled_from(["a", "no", "12", "größe"])),
        description=draw(st.text("ab:#'\" ").map(str.strip)),
        prompt=draw(st.text("ab:#-' \n", min_size=1).map(str.strip).filter(bool)),
        read=draw(st.booleans()),
        write_paths=tuple(draw(st.lists(st.sampled_from([".", "out", "a b"]), max_size=2, unique=True))),
        shell=shell,
        network=shell and draw(st.booleans()),
        ask_first=draw(st.booleans()),
        max_cost_usd=draw(st.sampled_from([None, 0.0, 0.00001, 3.0])),
        rules=tuple(draw(st.lists(st.sampled_from(["Be kind.", "No: never", "yes"]), max_size=2, unique=True))),
        web_fetch=draw(st.booleans()),
        timers=draw(st.booleans()),
        model_tier=draw(st.sampled_from(["fast", "standard"])),
    )


@given(st.sampled_from([COMMENTED, new_file("a", "", "Hi")]), st.lists(choices(), min_size=1, max_size=2))
def test_the_file_says_what_was_chosen(source, steps):
    for wanted in steps:
        source = rewrite(source, read_agent(source).runnable(), wanted)
        assert choices_of(read_agent(source).runnable()) == wanted


def test_edits_to_the_same_line_are_both_shown():
    merged = merge("a\nb\nc\n", "a\nmine\nc\n", "a\ntheirs\nc\n")
    assert not merged.clean
    assert merged.text == "a\n<<<<<<< your edit\nmine\n=======\ntheirs\n>>>>>>> the saved version\nc\n"


EDITS = st.dictionaries(st.integers(0, 7), st.sampled_from(["replace", "insert"]), max_size=4)


@given(EDITS, EDITS)
def test_a_merge_loses_neither_edit(mine, theirs):
    def edited(edits, tag):
        lines = {"replace": "{tag}{n}\n", "insert": "line{n}\n{tag}{n}\n", None: "line{n}\n"}
        return "".join(lines[edits.get(n)].format(tag=tag, n=n) for n in range(8))

    merged = merge(edited({}, ""), edited(mine, "mine"), edited(theirs, "theirs"))
    lines = merged.text.splitlines()
    assert all(lines.count(f"mine{n}") == 1 for n in mine) and all(lines.count(f"theirs{n}") == 1 for n in theirs)
    if all(abs(a - b) > 1 for a in mine for b in theirs):
        assert merged.clean


def test_a_diff_has_no_file_header():
    assert diff("a\n", "b\n") == "@@ -1 +1 @@\n-a\n+b"


def test_a_budget_for_some_models_and_other_tools_are_left_alone():
    source = COMMENTED.replace("0.50}", "0.50, expensive_models: [opus]}") + "tools: {}\n"
    after = changed(source, max_cost_usd=2.0, shell=False)
    assert after.count("max_cost_usd") == 2 and "0.50, expensive_models" in after and "tools: {}" in after


def test_changing_the_file_tools_leaves_the_others_allowed():
    source = COMMENTED + "tools:\n    docs: {type: mcp, url: 'https://example.com/mcp'}\n"
    spec = read_agent(changed(source, shell=False, read=False, write_paths=())).runnable()
    assert spec.os_tool_names == [] and spec.allows("docs__search") and spec.allows("sys_call_async")


def test_other_spellings_of_a_budget_and_of_the_tool_list_are_kept():
    source = "name: a\nprompt: Hi\nos_env: {}\nallowed_tools: [sys_os_*, gh__get_*]\n"
    source += "tools: {gh: {type: mcp, url: 'https://example.com/mcp'}}\n"
    source += "policies:\n  b:\n    function: {path: cost_budget, arguments: {max_cost_usd: 1}}\n"
    after = changed(source, shell=False, max_cost_usd=2.0)
    assert "arguments: {max_cost_usd: 2.0}" in after and "sys_os_grep, gh__get_*]" in after
