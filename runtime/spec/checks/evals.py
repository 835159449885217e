"""An eval that names something which is not there would check nothing, or could never pass."""

from collections.abc import Iterator
from dataclasses import replace

from runtime.spec.checks.policies import tool_meant
from runtime.spec.evals import EvalCase, Expectation
from runtime.spec.os_env import OS_TOOLS
from runtime.spec.own_files import is_path
from runtime.spec.params import parse_params
from runtime.spec.problems import Finding, Location, closest, did_you_mean
from runtime.spec.schema import AgentSpec, SubAgentSpec
from runtime.spec.tool_names import SEND, known_tools
from runtime.spec.tool_specs import BUILTIN_TOOLS
from runtime.text.patterns import is_like, matcher

NOT_A_PATH = "Give a plain relative path, such as reports/summary.md."


def check_top(spec: AgentSpec) -> Iterator[Finding]:
    names = set()
    for index, case in enumerate(spec.evals):
        if case.name in names:
            yield Finding("error", ("evals", index, "name"), f'Another case is called "{case.name}". Rename this one.')
        names.add(case.name)
        yield from (replace(found, location=("evals", index, *found.location)) for found in _check_case(case, spec))


def _check_case(case: EvalCase, spec: AgentSpec) -> Iterator[Finding]:
    yield from (Finding("error", ("files", path), NOT_A_PATH) for path in case.files if not is_path(path))
    try:
        parse_params(spec, case.params)
    except ValueError as error:
        yield Finding("warning", ("params",), f"This case cannot run. {error}")
    for index, stub in enumerate(case.stubs):
        yield from _check_tool(stub.tool, ("stubs", index, "tool"), spec)
    for index, tool in enumerate(case.live_tools):
        yield from _check_tool(tool, ("live_tools", index), spec)
    for index, expectation in enumerate(case.expect):
        yield from _check_expectation(expectation, ("expect", index), spec)


def _check_expectation(expected: Expectation, at: Location, spec: AgentSpec) -> Iterator[Finding]:
    if expected.type == "regex" and matcher(expected.value or "") is None:
        message = "This is not a regular expression in RE2's syntax, which has no look-ahead or back-references."
        yield Finding("error", (*at, "value"), message)
    if expected.schema_ is not None:
        from runtime.spec.checks.keywords import unknown_in
        from runtime.tools.validation import flaw_in, unchecked_in  # Slow to import.

        if flaw := flaw_in(expected.schema_) or unchecked_in(expected.schema_) or unknown_in(expected.schema_):
            yield Finding("error", (*at, "schema"), f"This cannot be checked: {flaw}.")
    if expected.path and not is_path(expected.path):
        yield Finding("error", (*at, "path"), NOT_A_PATH)
    if expected.tool:
        yield from _check_tool(expected.tool, (*at, "tool"), spec)
    if expected.type == "policy" and any(expected.tool in member.tools_of(SubAgentSpec) for _, member in spec.family()):
        yield Finding("error", (*at, "tool"), f"This is a sub-agent. Name the tool that reaches it, such as {SEND}.")
    if not expected.policy:
        return
    policies = [name for _, member in spec.family() for name in member.policies]
    if expected.policy not in policies:
        message = f'The agent has no policy "{expected.policy}". {did_you_mean(expected.policy, policies)}'
        yield Finding("error", (*at, "policy"), message)


def _check_tool(pattern: str, at: Location, spec: AgentSpec) -> Iterator[Finding]:
    """A file, shell or web tool that it lacks today is still worth guarding against."""
    known = dict.fromkeys((*OS_TOOLS, *BUILTIN_TOOLS, *known_tools(spec)))
    if not any(is_like(name, pattern) or is_like(pattern, name) for name in known):
        meant = closest(pattern, known, cutoff=0.8) or tool_meant(pattern, spec)
        advice = f'Did you mean "{meant}"?' if meant else did_you_mean(pattern, known)
        yield Finding("error", at, f'The agent has no tool "{pattern}". {advice}')
