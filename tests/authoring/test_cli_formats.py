"""`convert`, and the other commands on every kind of path."""

import io
import json
import os
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from runtime.formats.disk import read_path
from runtime.spec.reader import read_agent
from tests.support.command import call
from tests.support.script import says

PLAIN = "# Grüße\r\nname: a\r\nprompt: Help.\r\n"
GUARDED = PLAIN + "policies: {calls: {handler: max_tool_calls_per_session, factory_params: {limit: 2}}}\n"
OURS = {
    "ours/agent.yaml": """name: counter
instructions: notes.md
evals:
  - {name: sees, input: Hi, working_dir: data, expect: {type: file, path: n.txt, value: seven}}
""",
    "ours/notes.md": "Count things.",
    "ours/data/n.txt": "seven",
}
BUNDLE = {
    "bundle/config.yaml": """spec_version: 1
name: chief
instructions: Lead the work.
executor: {type: omnigent, config: {harness: claude-sdk}}
tools: {agents: [aide]}
""",
    "bundle/agents/aide/config.yaml": """spec_version: 1
name: aide
instructions: Assist.
executor: {type: omnigent, config: {harness: codex}}
""",
}
PLUGIN = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/agents/one.md": "---\nname: one\ndescription: First.\ntools: []\n---\nBe the first.\n",
    "kit/agents/two.md": "---\nname: two\ndescription: Second.\ntools: WebFetch\n---\nBe the second.\n",
}


@pytest.fixture
def greenroom(fresh, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    for name, text in {"a.yaml": PLAIN, "guarded.yaml": GUARDED, **OURS, **BUNDLE, **PLUGIN}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    for folder in ("ours", "bundle"):
        for kind in ("zip", "gztar"):
            shutil.make_archive(folder, kind, base_dir=folder)
    with mock.patch.dict(os.environ, fresh.environment, clear=True):
        yield lambda *words, status=0: call(capsys, *words, status=status)


def test_schema_prints_the_published_file(greenroom):
    assert greenroom("schema")[0] == (Path(__file__).parents[2] / "docs/agent.schema.json").read_text()


def test_one_file_goes_to_standard_output_as_it_is(greenroom):
    assert greenroom("convert", "a.yaml", "--to", "greenroom") == (PLAIN, "")


def test_several_files_go_inline_or_to_a_folder_or_zip(greenroom):
    [original] = read_path(Path("ours"))
    out, errors = greenroom("convert", "ours", "--to", "greenroom")
    assert read_agent(out).spec == original.spec and "evals start from are left out" in errors
    for output in ("out", "deep/out.zip", "out.yaml"):
        greenroom("convert", "ours", "--to", "greenroom", "-o", output)
        assert read_path(Path(output))[0].spec == original.spec
    assert sorted(zipfile.ZipFile("deep/out.zip").namelist()) == ["agent.yaml", "data/n.txt", "notes.md"]
    Path("ours/data/logo.png").write_bytes(b"\xff")
    assert "logo.png is not UTF-8" in greenroom("convert", "ours", "--to", "greenroom", "-o", "bare")[1]
    assert not Path("bare/data").exists()


def test_nothing_is_overwritten(greenroom):
    Path("out").mkdir()
    Path("out/notes.md").write_text("Mine.")
    Path("link.yaml").symlink_to("nowhere")
    for output in ("out", "a.yaml", "ours.zip", "link.yaml"):
        assert "exists already" in greenroom("convert", "ours", "--to", "greenroom", "-o", output, status=2)[1]
    assert [path.read_text() for path in Path("out").iterdir()] == ["Mine."]


def test_a_key_or_an_error_is_not_written(greenroom):
    key = f"sk-ant-{'a1B2' * 8}"
    Path("ours/notes.md").write_text(f"Use {key}")
    out, errors = greenroom("convert", "ours", "--to", "greenroom", "--yes", status=1)
    assert not out and "notes.md" in errors and key not in errors
    Path("a.yaml").write_text(PLAIN + "tols: {}\n")
    assert "a.yaml:4" in greenroom("convert", "a.yaml", "--to", "adl", "-o", "out", status=1)[1]
    assert not Path("out").exists()


def test_losing_a_restriction_needs_a_yes(greenroom, monkeypatch):
    words = ("convert", "guarded.yaml", "--to", "markdown", "-o")
    assert "lost restriction" in greenroom(*words, "nobody.md", status=1)[1]
    assert "lost restriction" in greenroom(*words, "flag.md", "--yes")[1]
    for answer, status in (("n", 1), ("y", 0)):
        monkeypatch.setattr("sys.stdin", mock.Mock(isatty=lambda: True, readline=lambda answer=answer: answer))
        greenroom(*words, f"{answer}.md", status=status)
    assert sorted(path.name for path in Path().glob("*.md")) == ["flag.md", "y.md"]


@pytest.mark.parametrize("path", ["ours", "ours/agent.yaml", "ours.zip", "ours.tar.gz", "ours::counter"])
def test_eval_finds_the_working_dir_that_came_with_the_agent(greenroom, model, path):
    model.will(says("Hello"))
    assert json.loads(greenroom("eval", path, "--json")[0])["cases"][0]["status"] == "pass"


@pytest.mark.parametrize("path", ["bundle", "bundle.zip", "bundle.tar.gz"])
def test_a_bundle_runs_with_the_harness_that_is_hinted(greenroom, model, path):
    found = json.loads(greenroom("validate", path, "--json")[0])
    assert (found["name"], found["harness"], found["sub_agents"]) == ("chief", "claude-sdk", ["aide"])
    assert "--harness api" in greenroom("run", path, "-p", "Hi", status=2)[1]
    model.will(says("Hello"))
    assert greenroom("run", path, "-p", "Hi", "--harness", "api", "--trust")[0] == "Hello\n"


def test_no_hint_when_more_than_the_harness_is_lacking(greenroom):
    Path("a.yaml").write_text(PLAIN + "executor: {harness: codex}\nunsupported: {hooks: They do not run.}\n")
    assert "--harness api" not in greenroom("run", "a.yaml", "-p", "Hi", status=2)[1]


def test_a_plugins_agents_are_chosen_by_name(greenroom, model):
    lines = greenroom("validate", "kit", "--json")[0].splitlines()
    assert [json.loads(line)["file"] for line in lines] == ["kit/agents/one.md", "kit/agents/two.md"]
    assert "kit::NAME" in greenroom("run", "kit", "-p", "Hi", status=2)[1]
    assert "--trust" in greenroom("run", "kit::two", "-p", "Hi", status=2)[1]
    assert greenroom("validate", "kit::three", "kit::one", status=1)[0].endswith("one.md: valid\n")
    assert "Cannot read" in greenroom("validate", "missing::one", status=1)[0]
    for path in ("kit::one", "kit::plugin-kit::one", "kit/agents/one.md"):
        model.will(says("Hello"))
        assert greenroom("run", path, "-p", "Hi")[0] == "Hello\n"


def test_an_agent_that_may_use_any_tool_runs_without_a_search_service(greenroom, model):
    Path("all.md").write_text("---\nname: all\ndescription: Anything.\n---\nHelp.\n")
    model.will(says("Hello"))
    assert greenroom("run", "all.md", "-p", "Hi", "--trust")[0] == "Hello\n"
