"""The builder's examples, the migrations and the list of pitfalls say what the code says."""

import re
import textwrap
from pathlib import Path

import pytest
from django.core.management import call_command

from authoring.builder.builder import builder_spec
from authoring.builder.looking import well_known
from runtime.formats.disk import read_path
from runtime.spec.reader import read_agent

ROOT = Path(__file__).parents[1]


def test_the_builders_examples_are_clean_agent_files():
    examples = re.findall(r"```yaml\n(.*?)```", builder_spec().prompt, re.DOTALL)
    assert examples and [problem for example in examples for problem in read_agent(example).problems] == []


@pytest.mark.django_db
def test_no_migration_is_missing():
    call_command("makemigrations", check=True, dry_run=True)


def test_the_builders_catalogue_of_servers_is_valid():
    assert read_agent(f"name: a\nprompt: Help.\ntools:\n{textwrap.indent(well_known(), '  ')}").problems == ()


def test_the_builders_own_file_is_clean():
    assert read_path(ROOT / "authoring/builder/agent.yaml")[0].problems == ()


def test_every_pitfall_names_tests_that_exist_or_a_reason():
    rows = re.findall(r"^- .*(?:\n  .*)*", (ROOT / "tests/pitfalls.md").read_text(), re.M)
    assert rows
    for row in rows:
        named = re.findall(r"`([\w/]+\.py)::(test_\w+)`", row)
        assert len(named) == row.count("::") and (named or "Not tested:" in row), row
        for path, name in named:
            assert re.search(rf"^(async )?def {name}\(", (ROOT / "tests" / path).read_text(), re.M), (path, name)
