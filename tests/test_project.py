"""The builder's examples and the migrations say what the code says."""

import re
import textwrap

import pytest
from django.core.management import call_command

from authoring.builder.builder import builder_spec
from authoring.builder.looking import well_known
from runtime.spec.reader import read_agent


def test_the_builders_examples_are_clean_agent_files():
    examples = re.findall(r"```yaml\n(.*?)```", builder_spec().prompt, re.DOTALL)
    assert examples and [problem for example in examples for problem in read_agent(example).problems] == []


@pytest.mark.django_db
def test_no_migration_is_missing():
    call_command("makemigrations", check=True, dry_run=True)


def test_the_builders_catalogue_of_servers_is_valid():
    assert read_agent(f"name: a\nprompt: Help.\ntools:\n{textwrap.indent(well_known(), '  ')}").problems == ()
