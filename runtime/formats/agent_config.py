"""The fields of `AgentConfig`, as calls in a Python file or as YAML, and a rules file that is opened alone."""

import posixpath

from runtime.formats import tool_names
from runtime.formats.detect import text_format_of
from runtime.formats.python_calls import NotLiteral, arguments_of, calls_of, texts_of
from runtime.spec.problems import Problem
from runtime.spec.translation import Origin, Section, Translation

CLASS = "AgentConfig"
MOST_CALLS = 500
REQUIRED = ("name", "team", "role", "tools")
FIELDS = (
    *(*REQUIRED, "model_tier", "model_override", "rules_path", "system_prompt_override"),
    *("retry_on_error", "max_iterations", "timeout_seconds", "temperature", "feature_flags"),
)
TEAMS = ("management", "data", "algorithm", "training", "evaluation", "deployment", "quality")
DEFAULTS = {"max_iterations": 5, "timeout_seconds": 600, "temperature": 0.3}


def split(source: str, filename: str) -> list[str]:
    """The text of each agent in a file."""
    if (
        source.count(CLASS) < 2
        or text_format_of(source.removeprefix("\ufeff").replace("\r\n", "\n"), filename) != "agent-config"
    ):
        return [source]
    try:
        calls = calls_of(CLASS, source)
    except NotLiteral:
        return [source]
    return list(texts_of(calls, source)) if 1 < len(calls) <= MOST_CALLS else [source]


def read(out: Translation, top: Section | None = None) -> None:
    if top is None and (top := _call(out)) is None:
        return
    if "role" not in top.values and {"agent", "rules"} <= top.values.keys():
        _rules_alone(top)
    else:
        _agent(out, top)
    top.finish()


def _call(out: Translation) -> Section | None:
    try:
        calls = calls_of(CLASS, out.source)
        if not calls:
            raise NotLiteral(f"There is no {CLASS}(...) call in this file.")
        if len(calls) > 1:
            advice = f"Open at most {MOST_CALLS} at a time" if len(calls) > MOST_CALLS else "Import it to get them all"
            raise NotLiteral(f"This file holds {len(calls)} agents. {advice}, or keep one.", calls[1].lineno)
        document, faults = arguments_of(calls[0], FIELDS)
    except NotLiteral as fault:
        faults = [("", fault)]
    if faults:
        out.problems += (Problem("error", out.filename, fault.line, key, str(fault)) for key, fault in faults)
        return None
    out.origins[()] = Origin(out.filename, document)
    return Section(out, out.origins[()], document.data)


def _rules_alone(top: Section) -> None:
    if str(top.get("version")) not in ("1", "1.0"):
        top.report("error", "version", 'A rules file must say version: "1.0".')
    top.copy("agent", "name")
    top.put("rules", ("prompt",), "Follow these rules.")
    top.put("rules", ("rules",), top.get("rules"))
    message = "This is a rules file, so the agent has only these rules. Open it with its agent for the role and tools."
    top.report("warning", "agent", message)


def _agent(out: Translation, top: Section) -> None:
    for key in REQUIRED:
        if top.get(key) is None:
            top.report("error", key, f'"{key}" is missing. {"Write [] for none." if key == "tools" else "Add it."}')
    top.put("name", ("name",), "agent" if top.get("name") is None else top.get("name"))
    top.copy("team")
    if isinstance(team := top.get("team"), str) and team not in TEAMS:
        top.report("warning", "team", f'The team "{team}" is kept, though {CLASS} has only {", ".join(TEAMS)}.')
    role, override = top.get("role", str), top.get("system_prompt_override", str)
    top.put("role", ("description",), " ".join((role or "").split()))
    top.put(
        "system_prompt_override" if override else "role",
        ("prompt",),
        override or ("(missing)" if role is None else role),
    )
    out.mapped.append(f"The role is its description, and {'system_prompt_override ' * bool(override)}its prompt.")
    if top.get("model_override") != "":
        top.copy("model_override", "executor", "model")
    for key in ("model_tier", "retry_on_error", *DEFAULTS):
        top.copy(key, "executor", key)
    for key, value in DEFAULTS.items():
        if top.get(key) is None:
            top.put(key, ("executor", key), value)
            out.mapped.append(f"{key} is {value}, the default of {CLASS}.")
    top.copy("feature_flags")
    _tools(out, top)
    _rules(out, top)


def _tools(out: Translation, top: Section) -> None:
    names = top.get("tools", list) or []
    granted = tool_names.grant(name for name in names if isinstance(name, str))
    unknown = set(granted.unknown)
    for index, name in enumerate(names):
        if not isinstance(name, str):
            out.report("error", top.origin.at("tools", index), "This must be the name of a tool.")
        elif name in unknown:
            message = f'There is no tool "{name}" here. Add it as a function or from an MCP server, or do without it.'
            out.report("needs", top.origin.at("tools", index), message)
    granted.put(top, "tools")
    out.mapped.append(f"It has only these tools: {', '.join(granted.tools)}." if granted.tools else "It has no tools.")


def _rules(out: Translation, top: Section) -> None:
    top.copy("rules")
    if not (path := top.get("rules_path", str)):
        return
    if "rules" in out.data:
        top.report("error", "rules_path", 'Give "rules" or "rules_path", and not both.')
        return
    # A path from the project's root starts with the folders that lead to this file, so those are tried off it.
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")[-20:]
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    folder = posixpath.dirname(out.filename)
    places = (posixpath.normpath(place) for ending in endings for place in (posixpath.join(folder, ending), ending))
    try:
        found = next((place for place in places if place != out.filename and out.beside.read(place) is not None), None)
    except ValueError as error:
        top.report("error", "rules_path", str(error))
        return
    if found is None:
        message = f'The rules in "{path}" would not be followed, as that file is not here. Open the two together.'
        top.report("needs", "rules_path", message)
    else:
        top.put("rules_path", ("rules",), found)
        out.mapped.append(f"The rules in {found} join the prompt.")
