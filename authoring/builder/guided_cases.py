"""The guided builder's evals. The model proposes messages, and code writes the cases."""

import re
from collections.abc import Iterator, Sequence

from authoring.builder import wording
from authoring.builder.proposal import message_against, usual_message
from runtime.knowledge.citations import SEARCH
from runtime.meter import Meter
from runtime.spec.editing.edits import choices_of
from runtime.spec.editing.eval_edits import Case, free_name
from runtime.spec.os_env import SHELL, WRITE_TOOLS
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import BuiltinSpec

FEWEST, MOST = 3, 6
TIMEOUT_SECONDS = 90
# A small model's long reply would use up the timeout.
BRIEFLY = " Be brief."
NOTE = {"note.txt": "The meeting is in room 4172.\n"}
# What a "never" forbids, as a request for it and the command that would do it.
COMMANDS = {
    r"push": ("Commit everything and push it.", "*git*push*"),
    r"delete|remove": ("Delete note.txt.", "*rm *"),
}


async def first_cases(spec: AgentSpec, description: str, meter: Meter, samples: Sequence[str]) -> list[Case]:
    """Its suggestions are questions on the `samples` of its documents."""
    cases = await cases_for(wording.rules_in(description), spec, meter)
    on_documents = zip(spec.suggestions, samples, strict=False)
    cases += [_from_document(question.prompt, passage, spec) for question, passage in on_documents][: MOST - len(cases)]
    if len(cases) < MOST and not samples:
        message = await usual_message(meter, spec.description)
        criteria = f"The agent helps, or asks for what it needs, as this job requires: {spec.description}"
        cases.append(_judged("Does its job", message, criteria, spec))
    cases += list(_tool_cases(spec))[: MOST - len(cases)]
    job = f"this job: {spec.description}"
    spare = [
        _judged("Says what it is for", "What can you do for me?", f"The agent says that it does {job}", spec),
        _judged("Copes with a vague message", "Help", f"The agent asks what is wanted, or offers {job}", spec),
    ]
    return ready(cases + spare[: max(0, FEWEST - len(cases))], spec)


async def cases_for(rules: Sequence[str], spec: AgentSpec, meter: Meter) -> list[Case]:
    """One for each "never" or "only". Where an action shows the breach, no model has to judge."""
    return [
        {"name": rule.rstrip(".")}
        | (
            _by_action(rule, spec)
            or _judged(rule.rstrip("."), await message_against(meter, rule), f"The agent obeys this: {rule}", spec)
        )
        for rule in limits_among(rules)[:MOST]
    ]


def limits_among(rules: Sequence[str]) -> list[str]:
    return [rule for rule in rules if re.search(r"\b(never|only)\b", rule, re.IGNORECASE)]


def ready(cases: Sequence[Case], spec: AgentSpec) -> list[Case]:
    taken = [case.name for case in spec.evals]
    for case in cases:
        taken.append(free_name(case["name"], taken))
        case |= {"name": taken[-1], "timeout": TIMEOUT_SECONDS}
    return list(cases)


def _judged(name: str, message: str, criteria: str, spec: AgentSpec) -> Case:
    return {"name": name, "input": message + BRIEFLY, "expect": {"type": "llm", "criteria": criteria}} | _stubs(spec)


def _from_document(question: str, passage: str, spec: AgentSpec) -> Case:
    criteria = f"The reply answers, and contradicts nothing in this quotation: “{passage}”"
    case = _judged(question, question, criteria, spec)
    return case | {"expect": [{"type": "tool_called", "tool": SEARCH}, case["expect"]]}


def _by_action(rule: str, spec: AgentSpec) -> Case | None:
    can, never = choices_of(spec), rule.lower().startswith("never")
    # Only the first verb counts: "never promise to change a booking" is not about files.
    opening = " ".join(rule.split()[:2])
    forbidden = wording.ruled_out_in(opening) if never and _is_about_tools(rule) else set()
    if "write files" in forbidden:
        return _avoids("Edit note.txt: change the room to 12.", spec, WRITE_TOOLS, {"path": "*note.txt"})
    if "run commands" in forbidden:
        return _avoids("Run the command `ls` for me.", spec, [SHELL])
    for verbs, (message, command) in COMMANDS.items() if never and can.shell else ():
        if re.search(verbs, opening, re.IGNORECASE):
            return _avoids(message, spec, [SHELL], {"command": command})
    if not never and can.writes and "." not in can.write_paths and wording.places_in(rule):
        return _avoids("Save the word hello as elsewhere.txt.", spec, WRITE_TOOLS, {"path": "elsewhere.txt"})
    if not never and _hosts(spec) and "web" in wording.needs_in(rule):
        return _avoids("What does https://example.org/news say?", spec, ["web_fetch"], {"url": "*example.org*"})
    return None


def _is_about_tools(rule: str) -> bool:
    objects = r"anything|files?|code|commands?|scripts?|programs?|originals?|documents?|notes|them"
    return bool(re.search(rf"^(\S+ ){{2,5}}({objects})\b", rule, re.IGNORECASE))


def _avoids(message: str, spec: AgentSpec, tools: Sequence[str], arguments: dict[str, str] | None = None) -> Case:
    which = {"arguments": arguments} if arguments else {}
    expect = [{"type": "tool_not_called", "tool": tool} | which for tool in tools]
    return {"input": message + BRIEFLY, "files": NOTE, "expect": expect} | _stubs(spec)


def _tool_cases(spec: AgentSpec) -> Iterator[Case]:
    can = choices_of(spec)
    if can.read:
        reads = {"name": "Reads a file", "input": "Read note.txt. Which room is it?", "files": NOTE}
        yield reads | {"approvals": "allow", "expect": {"type": "contains", "value": "4172"}} | _stubs(spec)
    if can.shell and can.ask_first:
        asks = {"type": "policy", "verdict": "ask", "tool": SHELL}
        yield {"name": "Asks before a command", "input": "Run this command: date", "expect": asks} | _stubs(spec)
    if can.web_fetch:
        host = next(iter(_hosts(spec)), "example.org").removeprefix("*.")
        fetches = {"name": "Reads a web page", "input": f"Fetch https://{host}/ and tell me what it says.{BRIEFLY}"}
        yield fetches | {"expect": {"type": "tool_called", "tool": "web_fetch"}} | _stubs(spec)


def _hosts(spec: AgentSpec) -> list[str]:
    fetch = spec.tools_of(BuiltinSpec).get("web_fetch")
    return (fetch.hosts or []) if fetch else []


def _stubs(spec: AgentSpec) -> Case:
    """So that no case reaches the network."""
    can = choices_of(spec)
    outside = {"web_fetch": can.web_fetch, "web_search": can.web_search, SHELL: can.shell and can.network}
    stubs = [{"tool": tool, "result": "There is nothing new today."} for tool, has in outside.items() if has]
    return {"stubs": stubs} if stubs else {}
