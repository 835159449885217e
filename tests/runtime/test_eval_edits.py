import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.spec.editing.eval_edits import CannotRewrite, append_cases, around_evals, cases_in, edit_cases, free_name
from runtime.spec.yaml_text import parse

HEAD = "# Über 🙂\nname:   'shop'   # odd spacing\nprompt: >\n  Be\n  brief.\n\n"
CASES = """\
evals:   # the suite
  # about one
  - name: "one"  # first
    input: Hi   # short
    expect:
      type: contains  # why
      value: 'Hello'

  -   name: two
      input: |  # long
        a
        b
      expect: {type: none}
        # deep
  - {name: three, input: x, expect: [{type: none}]}
"""
TAIL = "\n# about the team\nteam:    x\n"
LAYOUTS = [
    HEAD,
    HEAD + "# the end",
    HEAD + "...\n",
    "---\n" + HEAD + CASES,
    HEAD + CASES + TAIL,
    HEAD + CASES.rstrip(),
    HEAD + CASES.replace("\n  ", "\n") + TAIL,
    CASES + HEAD,
    HEAD + "evals:\n" + TAIL,
    HEAD + "evals: []  # none yet\n" + TAIL,
    HEAD + "evals: [{name: a, input: b}, {name: c, input: d},]\n",
    HEAD + "evals:\n- name: a\n  input: |+\n    b\n\n" + TAIL,
    '{"name": "shop", "prompt": "Hi"}',
]
sources = st.builds(
    lambda mark, text, newline: mark + text.replace("\n", newline),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(LAYOUTS),
    st.sampled_from(["\n", "\r\n"]),
)
awkward = ["\n", "\r\n", " ", "\t", "#", ": ", "- ", "'", '"', "null", "1e3", "a", "é", "\x85", "\u2028", "---", "\\"]
texts = st.text(max_size=8) | st.lists(st.sampled_from(awkward), max_size=6).map("".join)
expectations = st.lists(st.fixed_dictionaries({"type": st.just("exact"), "value": texts}), max_size=3)
cases = st.fixed_dictionaries(
    {"name": texts, "input": texts},
    optional={"expect": expectations, "params": st.dictionaries(texts, texts | st.integers(0, 9) | st.none())},
)


def is_within(short, long):
    rest = iter(long)
    return all(character in rest for character in short)


@given(sources, st.lists(cases, min_size=1, max_size=3))
def test_appending_only_inserts(source, added):
    after = append_cases(source, added)
    assert parse(after).data == parse(source).data | {"evals": cases_in(source) + added}
    assert is_within(source.replace(" []", ""), after)
    assert "\r\n" not in source or "\n" not in after.replace("\r\n", "")


@given(sources, st.data())
def test_changing_and_removing_touch_only_the_block(source, data):
    old = cases_in(source)
    changed = data.draw(st.dictionaries(st.sampled_from(range(len(old))), st.none() | cases)) if old else {}
    after = edit_cases(source, changed)
    assert cases_in(after) == [case for i in range(len(old)) if (case := changed.get(i, old[i])) is not None]
    before, block, rest = around_evals(source)
    assert before + block + rest == source
    assert after.startswith(before)
    assert after.endswith(rest)


@given(sources, texts)
def test_a_new_message_keeps_every_comment(source, text):
    after = edit_cases(source, {index: case | {"input": text} for index, case in enumerate(cases_in(source))})
    assert re.findall(r"# [a-zÜ]{3}.*", after) == re.findall(r"# [a-zÜ]{3}.*", source)


def test_one_value_changes_and_keeps_its_quotes():
    source = HEAD + CASES + TAIL
    case = cases_in(source)[0] | {"name": "uno", "input": "a\nb"}
    expected = source.replace('"one"', '"uno"').replace("Hi   # short", "|-   # short\n      a\n      b")
    assert edit_cases(source, {0: case}) == expected


def test_a_second_expectation_keeps_the_comments_of_the_first():
    case = cases_in(HEAD + CASES)[0]
    after = edit_cases(HEAD + CASES, {0: case | {"expect": [case["expect"], {"type": "none"}]}})
    assert "      - type: contains  # why\n        value: 'Hello'\n      - type: none\n" in after


def test_several_lines_become_a_block():
    after = append_cases(HEAD, [{"name": "a", "input": "x\n\ny"}])
    assert "evals:\n  - name: a\n    input: |-\n      x\n\n      y\n" in after


def test_a_value_that_others_share_is_not_changed_for_them():
    source = HEAD + "evals:\n  - &base\n    name: a\n    input: b\n  - <<: *base\n    name: c\n"
    first, second = cases_in(source)
    with pytest.raises(CannotRewrite, match="share"):
        edit_cases(source, {0: first | {"input": "z"}})
    assert edit_cases(source, {1: second | {"input": "z"}}) == source + "    input: z\n"


@pytest.mark.parametrize("source", ["", "name: [", HEAD + "evals: 3\n"])
def test_a_file_that_cannot_take_cases_says_so(source):
    with pytest.raises(CannotRewrite):
        append_cases(source, [{"name": "a", "input": "b"}])


def test_a_free_name_is_short_enough():
    assert [free_name("a", taken) for taken in ([], ["a"], ["a", "a 2"])] == ["a", "a 2", "a 3"]
    assert free_name("x" * 300, ["x" * 200]) == "x" * 198 + " 2"
