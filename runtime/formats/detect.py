"""Which format a text is in, and its translation by that format's reader."""

import re
from importlib import import_module

from runtime.spec.own_files import Source
from runtime.spec.translation import Format, Translation

READERS: dict[Format, str] = {
    "omnigent": "omnigent.file",
    "omnigent-bundle": "omnigent.bundle",
    "adl": "adl.read",
    "markdown": "markdown.read",
    "agent-config": "agent_config",
}
FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
OF_A_YAML_AGENT = re.compile(r"^(prompt|instructions|adl|spec_version|role):", re.MULTILINE)
A_CALL = re.compile(r"^[^#\s:][^#:\n]{0,200}\bAgentConfig\(|^AgentConfig\(|^from \S+ import ", re.MULTILINE)


def translate(source: str, filename: str, beside: Source) -> Translation:
    """Each reader has `read(out)` for text, or `read(out, top)` for YAML."""
    out = Translation("omnigent", filename, source.removeprefix("\ufeff").replace("\r\n", "\n"), beside)
    if text_format := text_format_of(out.source, filename):
        out.format = text_format
        import_module(f"runtime.formats.{READERS[out.format]}").read(out)
        return out
    top = out.open(filename, source)
    out.origins[()] = top.origin
    if not isinstance(top.origin.document.data, dict):
        what = "is empty" if top.origin.document.data is None else "is not a map of keys"
        out.problems.clear()
        out.report("error", top.origin, f'The file {what}. An agent starts with a "name:" line and a "prompt:" line.')
    if not out.problems:
        out.format = format_of(top.values)
        import_module(f"runtime.formats.{READERS[out.format]}").read(out, top)
    return out


def format_of(keys: dict[str, object]) -> Format:
    if "adl" in keys:
        return "adl"
    if "spec_version" in keys:
        return "omnigent-bundle"
    has_a_prompt = "prompt" in keys or "instructions" in keys
    if not has_a_prompt and ("role" in keys or {"agent", "rules"} <= keys.keys()):
        return "agent-config"
    return "adl" if not has_a_prompt and "systemPrompt" in keys and ("id" in keys or "harness" in keys) else "omnigent"


def text_format_of(text: str, filename: str) -> Format | None:
    """A pasted text has no real name, so the text decides where the name does not."""
    suffix = filename.rpartition(".")[2].lower()
    if suffix == "py":
        return "agent-config"
    before, *rest = FENCE.split(text, 2)
    if suffix in ("md", "markdown"):
        return "markdown"
    if len(rest) == 2 and not before.strip() and rest[1].strip() and not OF_A_YAML_AGENT.search(rest[0]):
        return "markdown"
    return (
        "agent-config" if "AgentConfig(" in text and A_CALL.search(text) and not OF_A_YAML_AGENT.search(text) else None
    )
