import re
from collections.abc import Iterator

from runtime.harnesses.fit import vendor_of, written_misfit
from runtime.harnesses.names import canonical, is_native
from runtime.harnesses.outside.kinds import is_outside
from runtime.harnesses.vendors import VENDORS as METERED
from runtime.models.abilities import effort_for, takes_temperature
from runtime.spec.base import variables_in
from runtime.spec.family import executors
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, closest, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec

VENDORS = "antigravity claude codex copilot cursor devin goose grok hermes jcode kimi kiro opencode pi qwen".split()  # noqa: SIM905
OMNIGENT_ALIASES = [
    *("openai-agents-sdk", "agy", "google-antigravity", "agy-native", "native-agy", "devin-acp", "github-copilot"),
    *("grok-build", "kimi-code", "qwen-code"),
    *(f"native-{vendor}" for vendor in VENDORS),
]
OF_ADL = ("docker", "remote", "devcontainer")
HARNESSES = [
    *("api", "acp", "claude-sdk", "claude-code", "openai-agents", "open-responses"),
    *VENDORS,
    *(f"{vendor}-native" for vendor in VENDORS),
    *OMNIGENT_ALIASES,
    *OF_ADL,
]
AUTH_KEYS = {"api_key": ("api_key", "base_url"), "provider": ("name",), "databricks": ("profile",)}


def is_known(harness: str) -> bool:
    return harness in HARNESSES or harness.startswith(("acp:", "ext:"))


def unknown(harness: str) -> str:
    """Most known names are aliases, or do not run here, so they are offered only for a slip."""
    names = HARNESSES if closest(harness, HARNESSES) else ("api", *METERED)
    return f'Unknown harness "{harness}". {did_you_mean(harness, names)}'


def check_top(spec: AgentSpec) -> Iterator[Finding]:
    """From the top, since a sub-agent may take its harness from its parent."""
    for place, written, executor in executors(spec):
        if written.model and (message := written_misfit(executor)):
            yield Finding("needs", (*place, "executor", "model"), message)


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    harness, location = agent.executor.harness, ("executor", "harness")
    if not is_known(harness):
        yield Finding("error", location, unknown(harness))
    elif vendor_of(harness) or is_outside(harness):
        if is_native(harness):
            message = (
                f'"{harness}" runs as "{canonical(harness)}", without its terminal interface, '
                "because a !command typed there would bypass the policies and the sandbox."
            )
            yield Finding("warning", location, message)
    elif harness != "api":
        message = f'Greenroom does not run the harness "{harness}". Use "api", or another harness, to run it here.'
        yield Finding("needs", location, message)
    if agent.executor.model in HARNESSES:
        message = f'"{agent.executor.model}" is a harness, not a model. Write it as executor.harness.'
        yield Finding("error", ("executor", "model"), message)
    if (model := agent.executor.model) and not is_outside(harness):
        effort = agent.executor.reasoning_effort
        if agent.executor.temperature is not None and not takes_temperature(model):
            yield Finding("warning", ("executor", "temperature"), f"{model} takes no temperature, so none is sent.")
        if effort and not effort_for(model, effort):
            yield Finding("warning", ("executor", "reasoning_effort"), f"{model} takes no effort, so none is sent.")
    if auth := agent.executor.auth:
        keys, location = AUTH_KEYS[auth.type], ("executor", "auth")
        for key in auth.model_fields_set - {"type", *keys}:
            yield Finding("error", (*location, key), f'With type {auth.type}, "{key}" is not used. Remove it.')
        if not getattr(auth, keys[0]):
            yield Finding("error", location, f'With type {auth.type}, give "{keys[0]}".')
        if not agent.executor.model:
            yield Finding("error", location, "Name the model that this key is for, as executor.model.")
        if auth.api_key and not variables_in(auth.api_key):
            message = "Everyone who sees this file sees this key. Store it as a secret, and write ${NAME} here."
            yield Finding("warning", (*location, "api_key"), message)
        if auth.base_url is not None and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[^\s$]*)?", auth.base_url):
            yield Finding(
                "error", (*location, "base_url"), "Write out an address that starts with https:// or http://."
            )
