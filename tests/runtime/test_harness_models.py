"""Which model an agent takes on each harness, and what an installation lacks for it."""

import pytest

from runtime.harnesses.vendors import VENDORS
from runtime.models.auth import model_name
from runtime.models.catalog import Catalog, providers_in
from runtime.needs import needs
from runtime.server_settings import ServerSettings
from runtime.spec.family import as_they_run
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN

CLAUDE, GPT = "anthropic/claude-sonnet-4-6", "openai/gpt-4o"


def on(executor, child=None, **override):
    tools = f"tools: {{aide: {{type: agent, prompt: Help., executor: {{{child}}}}}}}\n" if child else ""
    return read_agent(f"{PLAIN}executor: {{{executor}}}\n{tools}", executor=override)


def catalog(default, *providers):
    return Catalog(providers_in({f"{name.upper()}_API_KEY": "never-used" for name in providers}), default)


def lacking(reading, catalog, folder, **settings):
    found = reading.including(needs(reading.spec, catalog, ServerSettings(**settings), folder))
    return {problem.path: problem.message for problem in found.blocking}


@pytest.fixture
def installed(tmp_path):
    for vendor in VENDORS.values():
        vendor.folder_in(tmp_path).mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("harness", "model", "fits"),
    [
        *(("claude-code", model, model in (CLAUDE, "claude-haiku-4-5")) for model in (CLAUDE, "claude-haiku-4-5", GPT)),
        *(("codex", model, model == GPT) for model in (GPT, CLAUDE, "local", "ollama/qwen3")),
        *(("pi", model, True) for model in (GPT, CLAUDE, "local", "ollama/qwen3")),
    ],
)
def test_a_model_that_the_harness_cannot_speak_to_is_a_problem(harness, model, fits):
    for reading, path in (
        (on(f"harness: {harness}, model: {model}"), "executor.model"),
        (on(f"model: {model}", harness=harness), "executor.model"),
        (on(f"harness: {harness}", f"model: {model}"), "tools.aide.executor.model"),
    ):
        assert [each.path for each in reading.blocking if "cannot speak" in each.message] == ([] if fits else [path])


def test_some_models_depend_on_the_installation(installed):
    behind = on("harness: claude-sdk, model: claude-haiku-4-5, auth: {type: provider, name: house}")
    for dialect, problems in (("anthropic", 0), ("openai", 1)):
        providers = {"house": {"dialect": dialect, "base_url": "https://house.example"}}
        assert len(lacking(behind, catalog(None), installed, providers=providers)) == problems
    bare = on("harness: claude-sdk, model: house-model")
    assert not bare.blocking and "cannot speak" in lacking(bare, catalog(GPT, "openai"), installed)["executor.model"]


@pytest.mark.parametrize(
    ("executor", "default", "taken"),
    [
        ("harness: claude-sdk", CLAUDE, None),
        ("harness: claude-sdk", GPT, VENDORS["claude-sdk"].default_model),
        ("harness: codex", "local", VENDORS["codex"].default_model),
        ("harness: codex, model_tier: fast", CLAUDE, GPT),
        ("harness: claude-sdk, model_tier: fast", CLAUDE, VENDORS["claude-sdk"].default_model),
        ("harness: pi", None, VENDORS["pi"].default_model),
    ],
)
def test_with_no_model_named_it_takes_the_installations_if_it_can(executor, default, taken):
    assert model_name(on(executor).spec.executor, ServerSettings(tiers={"fast": GPT}), catalog(default)) == taken


@pytest.mark.parametrize(("harness", "model"), [("codex", None), ("cursor", None), ("pi", CLAUDE)])
def test_a_sub_agent_inherits_only_a_model_that_it_can_speak_to(harness, model):
    parent = f"model: {CLAUDE}, auth: {{type: api_key, api_key: '${{KEY}}'}}"
    child = dict(as_they_run(on(parent, f"harness: {harness}").spec))["/aide/"].executor
    assert (child.harness, child.model, bool(child.auth)) == (harness, model, bool(model))


def test_what_is_lacking_is_named(tmp_path, monkeypatch):
    reading, here = on("harness: codex-native"), catalog(CLAUDE, "anthropic")
    assert "!command" in reading.problems[0].message and not reading.blocking
    found = lacking(reading, here, tmp_path)
    assert "greenroom harness install codex" in found["executor.harness"] and '"api"' in found["executor.harness"]
    assert 'needs the provider "openai"' in found["executor.model"]
    VENDORS["codex"].folder_in(tmp_path).mkdir()
    assert lacking(reading, catalog(CLAUDE, "openai"), tmp_path) == {}
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "bubblewrap" in lacking(reading, here, tmp_path)["executor.harness"]


def test_an_unmetered_harness_needs_an_admins_yes_and_no_model_of_ours():
    reading = on("harness: remote, host: agents.example, port: 80, model: theirs")
    assert list(lacking(reading, catalog(None), None)) == ["executor.harness"]
    assert lacking(reading, catalog(None), None, outside_harnesses=["remote"]) == {}


def test_an_unknown_harness_is_answered_with_those_that_run():
    def message(name):
        return read_agent(f"name: a\nprompt: Hi.\nexecutor: {{harness: {name}}}").problems[0].message

    assert "Use one of: api, " in message("zzz") and "codex" in message("zzz") and "native" not in message("zzz")
    assert 'Did you mean "codex-native"?' in message("codex-nativ")
