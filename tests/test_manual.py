"""The manual says what the code says. tests/slow/test_manual_examples.py runs its examples."""

import argparse
import re
import shlex
from typing import get_args

import pytest
from django.urls import resolve

from authoring.api import api
from authoring.cli.main import parser
from runtime.events import Event
from runtime.harnesses.vendors import VENDORS
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from runtime.spec.reference import reference
from tests.support.manual import PAGES, ROOT, TEXTS, example, examples, prose

ALL_PROSE = "\n".join(map(prose, PAGES))


def anchors(page):
    return [
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    ]


def section(page, title):
    return TEXTS[page].partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def test_links_and_their_anchors_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page))]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = PAGES[page].parent / path if path else PAGES[page]
        if not target.exists() or (anchor and anchor not in anchors(target.stem)):
            broken.append((page, link))
    assert links and broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if page != "README" and f"(docs/{page}.md)" not in TEXTS["README"]] == []


def test_the_source_files_that_it_names_exist():
    named = re.findall(r"`((?:authoring|runtime|tests|scripts|deploy|examples)/[a-z_./]*)`", ALL_PROSE)
    assert named and [path for path in named if not (ROOT / path).exists()] == []
    short = re.findall(r"`([a-z_/]+\.py)`", prose("architecture"))
    sources = [f"/{path.relative_to(ROOT)}" for top in ("authoring", "runtime") for path in (ROOT / top).rglob("*.py")]
    assert short and [path for path in short if not any(each.endswith(f"/{path}") for each in sources)] == []


def test_the_make_targets_that_it_names_exist():
    named = set(re.findall(r"`make ([a-z-]+)", ALL_PROSE))
    assert named and named - set(re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())) == set()


def test_the_pages_of_the_app_that_it_names_exist():
    named = set(re.findall(r"`(/[a-z/-]+/)`", ALL_PROSE)) - {"/welcome/", "/join/", "/files/"}
    assert named and all(map(resolve, named))


def test_the_buttons_that_it_names_exist():
    named = set(re.findall(r"(?i)\b(?:press|choose|open|under) \*\*(.+?)\*\*", " ".join(ALL_PROSE.split())))
    shown = "".join(path.read_text() for path in (ROOT / "templates").rglob("*.html"))
    assert named and [name for name in named if name not in shown] == []


@pytest.mark.parametrize("source", examples("yaml"), ids=lambda source: source.split("\n")[0])
def test_every_example_is_a_clean_agent_file(source):
    assert read_agent(source).problems == ()


def test_the_examples_in_other_formats_are_clean():
    beside = Given({"config/agent_rules/profiler.yaml": example("formats", "text", "agent: profiler")})
    for language, holding, filename in [
        ("text", "adl:", "agent.yaml"),
        ("markdown", "name:", "reviewer.md"),
        ("text", "AgentConfig(", "agents.py"),
    ]:
        assert read_agent(example("formats", language, holding), filename, beside=beside).problems == ()


def test_the_field_reference_is_current():
    assert reference() in TEXTS["agent-file"], "Run: make docs"


def test_the_table_of_harnesses_is_current():
    suite = (ROOT / "tests/slow/test_conformance.py").read_text()
    promises = re.findall(r'(?m)^async def test_.*\n +"""(.*)"""', suite)
    table, advice = section("harnesses", "What each harness passes"), "Run: make harness-table"
    assert promises and re.findall(rf"(?m)^\| (.*?) \|{r' yes [|]' * (len(VENDORS) + 1)}$", table) == promises, advice
    assert " | ".join(vendor.version for vendor in VENDORS.values()) in table, advice


def commands_of(command, words=()):
    """The options of each command, by its words."""
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            found = [commands_of(each, (*words, word)) for word, each in action.choices.items()]
            return {name: options for each in found for name, options in each.items()}
    return {" ".join(words): {each.option_strings[0] for each in command._actions if each.option_strings} - {"-h"}}


def test_it_lists_every_command_with_its_options():
    cells = re.findall(r"(?m)^\| (`.*?) \| ", section("api", "The command"))
    usages = [usage for cell in cells for usage in re.findall(r"`(.*?)`", cell)]
    listed = {re.match(r"[a-z]+( [a-z]+)?", usage)[0]: set(re.findall(r"[ \[](-[a-z-]+)", usage)) for usage in usages}
    assert listed == commands_of(parser())


def test_every_command_in_an_example_is_understood():
    scripts = "\n".join(examples("sh") + examples("yml") + examples("text"))
    lines = re.findall(r"(?m)(?:^|run: |bin/)greenroom ([^#'\n]+)", scripts)
    assert lines and all(parser().parse_args(shlex.split(line)).command for line in lines)


def test_it_lists_every_route():
    paths = api.get_openapi_schema(path_prefix="")["paths"]
    real = {(verb.upper(), re.sub(r"\{.*?\}", "*", path.lstrip("/"))) for path in paths for verb in paths[path]}
    named = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) ([\w/]+)", section("api", "HTTP"))
    assert {(verb, re.sub(r"[A-Z]+", "*", path)) for verb, path in named} == real


def test_the_events_that_it_lists_have_those_fields():
    kinds = {event.model_fields["kind"].default: event for event in get_args(get_args(Event)[0])}
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*)", section("api", "Events"))
    assert rows
    for kind, described in rows:
        fields = kinds[kind].model_fields
        values = {value for field in fields.values() for value in get_args(field.annotation)}
        assert set(re.findall(r"`(\w+)`", described)) - {*fields, *values} == set()


def test_it_names_every_variable_of_the_settings():
    variables = set(re.findall(r'"(GREENROOM_\w+|\w+_URL)"', (ROOT / "authoring/settings.py").read_text()))
    assert variables and [name for name in variables if f"`{name}`" not in TEXTS["settings"]] == []
