import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.text.patterns import includes, is_like, matcher

TEXT = st.text("ab*?[.\n", max_size=8)
PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT
JSON = st.recursive(PLAIN, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner), max_leaves=6)
REGEX = st.recursive(
    st.sampled_from(["a", "b", ".", "[ab]", "[^a]"]),
    lambda inner: st.builds(str.format, st.sampled_from(["{}{}", "({}|{})", "({})*{}", "({})?{}"]), inner, inner),
    max_leaves=5,
)


@given(st.text("ab", max_size=6) | TEXT, st.text("ab*", max_size=6) | TEXT)
def test_a_wildcard_means_what_the_same_regular_expression_does(text, pattern):
    same = ".*".join(map(re.escape, pattern.split("*")))
    assert is_like(text, pattern) == bool(re.fullmatch(same, text, re.DOTALL))


@given(st.lists(st.tuples(TEXT, TEXT), max_size=4), TEXT)
def test_a_wildcard_stands_for_any_part(parts, end):
    assert is_like("".join(kept + cut for kept, cut in parts) + end, "".join(f"{kept}*" for kept, _ in parts) + end)


@given(REGEX, st.text("abc\n", max_size=8))
def test_a_regular_expression_is_searched_for_as_python_would(pattern, text):
    assert matcher(pattern).isinstance_python(text) == bool(re.search(pattern, text))


def test_patterns_that_make_other_engines_backtrack_end():
    assert not is_like("a" * 100_000, "*a" * 1000 + "*b*") and not matcher("(a*)*b").isinstance_python("a" * 100_000)
    assert [matcher(pattern) for pattern in (r"(a)\1", "(?<=a)b", "[", "(a{1000}){1000}{1000}")] == [None] * 4


@given(JSON)
def test_json_includes_itself_and_fits_a_wildcard(value):
    assert includes(value, json.loads(json.dumps(value))) and includes(value, "*")


@given(st.dictionaries(TEXT, JSON, max_size=3), JSON)
def test_a_map_may_have_more_keys_and_not_fewer(wanted, extra):
    assert includes(wanted | {"more": extra}, wanted) and not includes(wanted, wanted | {"more": extra})


@given(JSON, JSON)
def test_any_two_values_can_be_compared_and_nesting_changes_nothing(actual, wanted):
    assert includes(actual, wanted) == includes({"a": [actual]}, {"a": [wanted]})


@pytest.mark.parametrize(
    ("actual", "wanted", "fits"),
    [
        *[(17, "17", True), ("17", 17, True), (17.0, 17, True), (170, 17, False)],
        *[(True, "true", True), ("true", True, True), (True, 1, False), (0, False, False), (None, "", False)],
        *[([1, 2], [1], False), ([1, 2], [2, 1], False), ({"input": "Find plums"}, "*plums*", True)],
    ],
)
def test_how_values_of_two_types_compare(actual, wanted, fits):
    assert includes(actual, wanted) == fits
