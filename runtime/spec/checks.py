"""Checks that the schema alone cannot make: every setting is enforced, or reported."""

import posixpath
import re
import sys
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from runtime.policies.builtins import BUILTINS, HANDLERS, OMNIGENT_PREFIX
from runtime.spec.explain import explain
from runtime.spec.problems import Finding, Location, closest, did_you_mean
from runtime.spec.schema import SHELL, AgentSpec, OsEnv, PolicySpec

VENDORS = "antigravity claude codex copilot cursor devin goose grok hermes jcode kimi kiro opencode pi qwen".split()  # noqa: SIM905
HARNESSES = [
    *("api", "acp", "claude-sdk", "claude-code", "openai-agents", "open-responses"),
    *VENDORS,
    *(f"{vendor}-native" for vendor in VENDORS),
]
# Keys of the format that this version cannot enforce. A file that uses one does not run.
UNSUPPORTED: dict[Location, str] = {
    (): "tools terminals skills params async cancellable timers labels label_schema ask_timeout team rules evals "
    "knowledge allowed_harnesses orchestration feature_flags",
    ("executor",): "auth profile reasoning_effort model_tier temperature timeout_seconds retry_on_error",
    ("os_env", "sandbox"): "env_passthrough egress_rules",
}


def set_aside_unsupported(data: dict[str, Any], location: Location = ()) -> tuple[dict[str, Any], list[Finding]]:
    kept, findings = {}, []
    for key, value in data.items():
        here = (*location, key)
        if key in UNSUPPORTED.get(location, "").split():
            message = f'This version of Greenroom cannot run an agent that uses "{key}".'
            findings.append(Finding("needs", here, message))
        elif isinstance(value, dict) and any(place[: len(here)] == here for place in UNSUPPORTED):
            kept[key], inner = set_aside_unsupported(value, here)
            findings += inner
        else:
            kept[key] = value
    return kept, findings


def check(spec: AgentSpec) -> Iterator[Finding]:
    if not spec.system_prompt.strip():
        yield Finding("error", ("prompt",), 'The agent has no prompt. Add "prompt" or "instructions".')
    elif spec.prompt and spec.instructions:
        yield Finding("warning", ("prompt",), '"instructions" wins, so this prompt is not used.')
    yield from _check_executor(spec)
    yield from _check_tools(spec)
    if spec.os_env:
        yield from _check_sandbox(spec.os_env)
    for name, policy in spec.policies.items():
        yield from _check_policy(("policies", name), policy)


def _check_executor(spec: AgentSpec) -> Iterator[Finding]:
    harness, location = spec.executor.harness, ("executor", "harness")
    if harness not in HARNESSES and not harness.startswith("acp:"):
        yield Finding("error", location, f'Unknown harness "{harness}". {did_you_mean(harness, HARNESSES)}')
    elif harness != "api":
        yield Finding("needs", location, f'The harness "{harness}" is not installed. Use "api" to run it here.')
    if spec.executor.model in HARNESSES:
        message = f'"{spec.executor.model}" is a harness, not a model. Write it as executor.harness.'
        yield Finding("error", ("executor", "model"), message)


def _check_tools(spec: AgentSpec) -> Iterator[Finding]:
    for index, name in enumerate(spec.allowed_tools or []):
        if name not in spec.tool_names:
            missing = "os_env.sandbox.write_paths" if spec.os_env else "os_env"
            yield Finding("warning", ("allowed_tools", index), f"The agent has no {name} until it has {missing}.")
    if spec.os_env and not spec.tool_names:
        yield Finding("warning", ("os_env",), "The list of tools leaves the agent none, so os_env is not used.")
    elif spec.os_env and spec.os_env.sandbox.allow_network and SHELL not in spec.tool_names:
        yield Finding("warning", ("os_env", "sandbox", "allow_network"), f"Only {SHELL} uses the network.")


def paths_in(os_env: OsEnv) -> Iterator[tuple[Location, str]]:
    """Every path that the file names, relative to the workspace."""
    yield ("os_env", "cwd"), posixpath.normpath(os_env.cwd)
    for key in ("read_paths", "write_paths", "write_files"):
        for index, path in enumerate(getattr(os_env.sandbox, key)):
            yield ("os_env", "sandbox", key, index), os_env.locate(path)


def _check_sandbox(os_env: OsEnv) -> Iterator[Finding]:
    kind, location = os_env.sandbox.type, ("os_env", "sandbox", "type")
    if kind == "none":
        yield Finding("warning", location, "The agent still runs in a sandbox, with its working directory writable.")
    elif kind not in ("auto", "linux_bwrap"):
        yield Finding("needs", location, f"{kind} is not available on {sys.platform}. Leave the type out.")
    for here, path in paths_in(os_env):
        if re.search(r"[*?$\\\x00-\x1f]", path):
            yield Finding(
                "error", here, 'Name one folder or file, with "/" between folders and no wildcard or variable.'
            )
        elif "read_paths" in here and os_env.contains(path):
            yield Finding("warning", here, "The whole working directory is readable, so this adds and limits nothing.")


def _check_policy(location: Location, policy: PolicySpec) -> Iterator[Finding]:
    handler, here = policy.handler, (*location, "handler")
    if handler not in HANDLERS:
        meant = closest(handler.rpartition(".")[2], BUILTINS, cutoff=0.88)
        if "." not in handler:
            yield Finding("error", here, f'Unknown policy "{handler}". {did_you_mean(handler, BUILTINS)}')
        elif meant and handler.startswith(OMNIGENT_PREFIX[:9]):
            yield Finding("error", here, f'Unknown policy "{handler}". Did you mean "{meant}"?')
        else:
            yield Finding("needs", here, f'The policy "{handler}" is not available here.')
        return
    builtin = HANDLERS[handler]
    try:
        builtin.model_validate(policy.factory_params)
    except ValidationError as error:
        yield from explain(error, builtin, (*location, "factory_params"))
    if policy.on and not set(policy.on) & set(builtin.phases):
        message = f"This policy gives its verdict on {' and '.join(builtin.phases)}, so here it never asks or denies."
        yield Finding("warning", (*location, "on"), message)
