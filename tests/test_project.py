"""The docs and the migrations say what the code says."""

import re
import textwrap
from pathlib import Path

import pytest
from django.core.management import call_command

from authoring.builder.builder import builder_spec
from authoring.builder.looking import well_known
from runtime.harnesses.vendors import VENDORS
from runtime.spec.reader import read_agent
from runtime.spec.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXTS = [page.read_text() for page in PAGES] + [builder_spec().prompt]
EXAMPLES = [example for text in TEXTS for example in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split("\n")[0])
def test_every_example_is_a_clean_agent_file(example):
    assert read_agent(example).problems == ()


def test_the_field_reference_is_current():
    assert reference() in (ROOT / "docs/agent-file.md").read_text(), "Run: make docs"


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.django_db
def test_no_migration_is_missing():
    call_command("makemigrations", check=True, dry_run=True)


def test_the_builders_catalogue_of_servers_is_valid():
    assert read_agent(f"name: a\nprompt: Help.\ntools:\n{textwrap.indent(well_known(), '  ')}").problems == ()


def test_the_table_of_harnesses_is_current():
    page, advice = (ROOT / "docs/harnesses.md").read_text(), "Run: make harness-table"
    promises = re.findall(
        r'^async def test_.*\n +"""(.*)"""', (ROOT / "tests/slow/test_conformance.py").read_text(), re.M
    )
    assert promises and all(f"| {promise} |{' yes |' * (len(VENDORS) + 1)}" in page for promise in promises), advice
    assert " | ".join(vendor.version for vendor in VENDORS.values()) in page, advice
