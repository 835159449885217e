"""No text makes a reader raise or hang, in any format."""

import copy
import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.formats.collection import read_file
from runtime.formats.convert import CannotConvert, convert
from runtime.spec import yaml_text
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent

EXAMPLES = [read_agent(path.read_text()) for path in sorted(Path(__file__).parents[2].glob("examples/*.yaml"))]
TARGETS = ("greenroom", "omnigent", "adl", "markdown")
PACKAGES = [convert(example, target).package for example in EXAMPLES for target in TARGETS]
ODD = [
    None,
    "",
    True,
    -1,
    1e400,
    10**30,
    "*",
    "../x",
    "${X}",
    "a\0b",
    "a: b",
    [],
    {},
    [None],
    [[]],
    [{}],
    {"": None},
    {"a": []},
]
PIECES = ["\n", "---\n", "\t", ": ", "- ", "[", "{", '"', "&a ", "*a", "\0", "\ufeff", "\r", "#", "(", "\\", "\u2028"]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def check(name, source, files):
    for reading in read_file(name, source, Given(files)):
        assert (reading.spec is None) == any(problem.severity == "error" for problem in reading.problems)
        assert all(problem.line >= 1 and problem.message for problem in reading.problems)
        for target in TARGETS if reading.spec else ():
            try:
                convert(reading, target)
            except CannotConvert:
                assert target != "greenroom"


@settings(max_examples=100)
@given(st.sampled_from(PACKAGES), st.randoms(use_true_random=False))
def test_damaged_text(package, random):
    text = package.source
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(text) + 1)
        text = text[:start] + random.choice(PIECES) + text[start + random.choice([0, 1, 20]) :]
    check(package.filename, text, package.files)


@settings(max_examples=100)
@given(st.sampled_from(PACKAGES), st.randoms(use_true_random=False))
def test_values_of_the_wrong_kind(package, random):
    is_markdown = package.filename.endswith(".md")
    data = yaml_text.parse(package.source.split("\n---\n")[0] if is_markdown else package.source).data
    holder, key = random.choice(list(places_in(data)))
    holder[key] = copy.deepcopy(random.choice(ODD))
    check(package.filename, f"---\n{json.dumps(data)}\n---\nHelp." if is_markdown else json.dumps(data), package.files)


def test_an_unknown_key_in_an_optional_list_is_named():
    source = "name: a\nprompt: Help.\nevals: [{name: b, messages: [{role: user, contnet: Hi}]}]"
    assert 'Did you mean "content"?' in " ".join(problem.message for problem in read_agent(source).problems)
