"""The Claude Code plugin that an agent belongs to."""

import json
import posixpath
from dataclasses import dataclass
from functools import cached_property

from runtime.formats.markdown.front_matter import MOST_VALUES
from runtime.formats.markdown.servers import servers_in
from runtime.spec import yaml_text
from runtime.spec.problems import Problem, Severity
from runtime.spec.translation import Origin, Section, Translation

MANIFEST = ".claude-plugin/plugin.json"
CAN_REFUSE = ("PreToolUse", "PermissionRequest", "UserPromptSubmit")


@dataclass
class Plugin:
    name: str
    manifest: Section

    @cached_property
    def servers(self) -> dict[str, Section]:
        return {
            name: each for part in self._parts("mcpServers", ".mcp.json") for name, each in servers_in(part).items()
        }

    def report_hooks(self) -> None:
        for hooks in self._parts("hooks", "hooks/hooks.json"):
            for event in [key for key in hooks.values if key != "description"]:
                severity: Severity = "needs" if event in CAN_REFUSE else "warning"
                hooks.report(severity, event, f"The plugin's {event} hooks do not run. A policy can do such a check.")

    def _parts(self, key: str, usual: str) -> list[Section]:
        """The manifest holds the thing itself, or names more files that do."""
        named = self.manifest.get(key, str, list, dict)
        paths = [usual, *([named] if isinstance(named, str) else named if isinstance(named, list) else ())][:20]
        files = (_open(self.manifest.out, path) for path in dict.fromkeys(posixpath.normpath(str(p)) for p in paths))
        parts = [*(file for file in files if file), *([self.manifest.section(key)] if isinstance(named, dict) else ())]
        return [part.section(key) if key in part else part for part in parts]


def plugin_of(out: Translation) -> Plugin | None:
    if (manifest := _open(out, MANIFEST)) is None:
        return None
    if not (name := manifest.get("name", str)):
        manifest.report("error", "name", 'The plugin has no "name".')
    return Plugin(name or "plugin", manifest)


def _open(out: Translation, path: str) -> Section | None:
    try:
        if (text := out.beside.read(path)) is None:
            return None
        data = json.loads(text)
        # JSON is nearly YAML, whose reader knows the lines and holds the limits.
        try:
            document = yaml_text.parse(text.replace("\t", " "))
        except yaml_text.YamlError:
            document = yaml_text.parse(json.dumps(data, ensure_ascii=False))
        if len(document.lines) > MOST_VALUES:
            raise ValueError(f"It holds more than {MOST_VALUES:,} values.")
    except json.JSONDecodeError as error:
        out.problems.append(Problem("error", path, error.lineno, "", f"This is not valid JSON: {error.msg}."))
        return None
    except (ValueError, RecursionError, yaml_text.YamlError) as error:
        out.problems.append(Problem("error", path, 1, "", f"This file cannot be read. {error}"))
        return None
    return Section(out, Origin(path, document), document.data)
