"""Markdown agents, as Claude Code and its plugins have them: keys in the front matter, and the prompt below."""

import posixpath
import re
import unicodedata

from runtime.formats.markdown.front_matter import KEYS, NOTES, split
from runtime.formats.markdown.plugin import Plugin, plugin_of
from runtime.formats.markdown.tools import read_tools
from runtime.formats.tool_names import NAMES
from runtime.spec.problems import Severity
from runtime.spec.schema import AGENT_NAME
from runtime.spec.translation import Section, Translation

TIERS = {"haiku": "fast", "sonnet": "standard", "opus": "deep", "opusplan": "deep", "fable": "deep"}
TIERS |= {tier: tier for tier in ("fast", "standard", "deep")}
OTHER_SPELLINGS = ("allowed-tools", "mcp-servers")
HOW_TO_LIMIT = 'Say it with "tools", "disallowedTools" or "maxTurns", and remove this key.'
ONLY_OURS: dict[str, Severity] = {"policies": "needs", "evals": "warning"}
READ_ONLY = re.compile(r"read[-_ ]?only|plan", re.IGNORECASE)


def read(out: Translation) -> None:
    if (found := split(out)) is None:
        out.data.clear()
        return
    top, body, body_starts = found
    out.origins[()] = top.origin
    plugin = plugin_of(out)
    _name(top, plugin)
    top.copy("description", through=_with_line_breaks)
    if not body.strip():
        out.report("error", body_starts, "The agent has no prompt. Write it below this line.")
    out.put(("prompt",), body.strip() or "(missing)", body_starts)
    _model(top)
    given = read_tools(top, plugin)
    if first := (top.get("initialPrompt", str) or "").strip():
        top.put("initialPrompt", ("suggestions",), [{"title": first.splitlines()[0][:80], "prompt": first}])
        out.mapped.append("initialPrompt became a suggested first message, which is not sent by itself.")
    if top.get("hooks"):
        top.report("needs", "hooks", "Its hooks do not run, so nothing that they refuse is refused. Use a policy.")
    if plugin:
        plugin.report_hooks()
    if top.get("isolation") not in (None, False, "", "none") and given.writes:
        top.report("needs", "isolation", "It gets no copy of its own to work in, and changes the workspace itself.")
    if top.get("memory"):
        top.report("warning", "memory", "It remembers nothing from one conversation to the next.")
    _other_keys(top, given.writes)


def _other_keys(top: Section, writes: bool) -> None:
    """A near miss of a key that is only a note, such as `authors`, is no mistake, so `finish` never learns those."""
    rest = {key: value for key, value in top.values.items() if key not in (*KEYS, *OTHER_SPELLINGS)}
    for key, value in list(rest.items()):
        read_only = isinstance(value, str) and READ_ONLY.fullmatch(value) and (key == "mode" or value.lower() != "plan")
        switched_off = value in (False, "deny", "ask") and key.lower() in (*NAMES, "enabled")
        if (read_only and writes) or switched_off or (key == "steps" and type(value) is int):
            top.report("needs", key, f'"{key}" looks like a restriction, which is not applied. {HOW_TO_LIMIT}')
            del rest[key]
        elif key in ONLY_OURS:
            message = f'A Markdown agent has no "{key}". Convert it to Greenroom\'s format, and write them there.'
            top.report(ONLY_OURS[key], key, message)
            del rest[key]
        elif key in NOTES:
            top.out.keep(top.origin.at(key), rest.pop(key))
    top.keep("memory", "isolation")
    Section(top.out, top.origin, rest).finish(KEYS)


def _with_line_breaks(text: object) -> object:
    """Generated descriptions spell the breaks around their examples as a backslash and an n."""
    if not isinstance(text, str):
        return text
    return (text.replace("\\n", "\n") if "<example>" in text or "\\n\\n" in text else text).strip()


def _name(top: Section, plugin: Plugin | None) -> None:
    out, written = top.out, (top.get("name", str) or "").strip()
    if not written:
        written = posixpath.basename(out.filename).rpartition(".")[0].removesuffix(".agent") or "agent"
        top.report("warning", "name", f'The agent has no "name", so it is named after its file: {written}.')
    space, _, own = written.rpartition("::") if re.fullmatch(AGENT_NAME, written) else ("", "", written)
    space = f"plugin-{_slug(plugin.name)}" if plugin else space
    name = f"{space}::{_slug(own)}" if space else _slug(own)
    top.put("name", ("name",), name)
    out.written["name"] = f"{space}::{own}" if space else own
    if name != written:
        out.mapped.append(f'The name "{written}" became {name}.')


def _slug(name: str) -> str:
    """Marks are kept, since many scripts write their vowels with them."""
    kept = (c if c in "_-" or unicodedata.category(c).startswith(("L", "M", "Nd")) else " " for c in name[:1000])
    return "-".join("".join(kept).split()) or "agent"


def _unquoted(number: object) -> object:
    if isinstance(number, str) and re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", number):
        return float(number) if "." in number else int(number)
    return number


def _model(top: Section) -> None:
    top.copy("maxTurns", "executor", "max_iterations", through=_unquoted)
    top.copy("temperature", "executor", "temperature", through=_unquoted)
    if isinstance(effort := top.get("effort"), int) or effort in ("inherit", "auto", "default"):
        top.report("warning", "effort", f"An effort is low, medium, high or max here, so {effort} is not used.")
    else:
        top.copy("effort", "executor", "reasoning_effort", through=lambda effort: str(effort).lower())
    choices = top.get("model", str, list) or ""
    if isinstance(choices, list) and len(choices) > 1:
        top.report("warning", "model", "An agent has one model here, so only the first of these is used.")
    if not (written := str(choices[0] if isinstance(choices, list) else choices).strip()):
        return
    top.out.written["model"] = written
    alias = written.lower().removesuffix("[1m]")
    if alias in ("inherit", "default"):
        top.out.mapped.append(f'The model "{written}" is the installation\'s standard one.')
    elif alias in TIERS or " " in alias:
        tier = next((TIERS[word] for word in alias.split() if word in TIERS), "standard")
        top.put("model", ("executor", "model_tier"), tier)
        top.out.mapped.append(f'The model "{written}" became the installation\'s {tier} one.')
        if alias not in TIERS:
            top.report("warning", "model", f'"{written}" is not the id of a model, so the {tier} tier is used.')
    else:
        top.put("model", ("executor", "model"), written.removesuffix("[1m]"))
