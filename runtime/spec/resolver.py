"""Replace what a file points at with the thing itself: instructions, rules files, sub-agents' files and `inherit`.

This works on plain data, before validation, so that the spec has one shape however the file was laid out.
"""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from runtime.spec import yaml_text
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, Location, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.translation import Origin

MOST_AGENTS = 100
PLAIN_PROMPT = "You are a helpful assistant."
DEEPEST = 4
FILE_NAME = re.compile(r"\S+\.(md|markdown|txt|mdc|prompt)|\.{1,2}/\S+", re.IGNORECASE)
BODY_KEYS = {info.alias or name for name, info in AgentBody.model_fields.items()}
TOP_ONLY = AgentSpec.__annotations__.keys() - {"name", "team", "metadata", "evals"}

Data = dict[str, Any]


@dataclass
class Resolver:
    files: OwnFiles
    findings: list[Finding] = field(default_factory=list)
    origins: dict[Location, Origin] = field(default_factory=dict)
    """The other files that parts of the data came from, so that a problem can name its own file and line."""
    agents: int = 0

    def agent(
        self, data: Data, name: object, here: Location = (), folder: str = "", parent: Data | None = None
    ) -> Data:
        data = dict(data)
        if data.get("tools") == []:
            data |= {"tools": {}, "allowed_tools": []}
        if parent is not None and data.get("os_env") == "inherit":
            data["os_env"] = parent.get("os_env")
        for key, resolve in (("instructions", self._instructions), ("rules", self._rules)):
            if isinstance(data.get(key), str):
                try:
                    data[key] = resolve(data[key], folder, name, (*here, key))
                except ValueError as error:
                    self._error((*here, key), str(error))
                    data[key] = "(missing)" if key == "instructions" else []
        if data.get("orchestration") is not None and isinstance(data.get("tools", {}), dict):
            from runtime.spec.cast import Cast  # It brings ADL's reader, which most files do not need.

            if implied := Cast(data, self.files, here, folder, self.origins, self.findings).gather():
                data["tools"] = data.get("tools", {}) | implied
        if isinstance(tools := data.get("tools"), dict):
            data["tools"] = {}
            # A sub-agent may inherit any tool of its parent that is not a sub-agent, wherever that stands.
            for key in sorted(tools, key=lambda key: is_agent(tools[key])):
                try:
                    data["tools"][key] = self._tool(tools[key], key, (*here, "tools", key), folder, data, parent)
                except ValueError as error:
                    self._error((*here, "tools", key), str(error))
            data["tools"] = {key: data["tools"][key] for key in tools if key in data["tools"]}
        return data

    def _tool(self, tool: Any, name: str, here: Location, folder: str, owner: Data, parent: Data | None) -> Any:
        if tool == "inherit":
            offered = {key: value for key, value in (parent or {}).get("tools", {}).items() if not is_agent(value)}
            if name not in offered:
                advice = (
                    did_you_mean(name, offered) if offered else "Only a sub-agent inherits, from its parent's tools."
                )
                raise ValueError(f'There is no tool "{name}" to inherit. {advice}')
            return offered[name]
        if not is_agent(tool):
            return tool
        tool = {"type": "agent", "spec": "self"} if tool == "self" else tool
        self.agents += 1
        if self.agents > MOST_AGENTS or len(here) > 2 * DEEPEST:
            raise ValueError(f"An agent has at most {MOST_AGENTS} sub-agents, {DEEPEST} levels deep, and no loop.")
        if isinstance(tool.get("config"), str) and tool["config"].endswith("/") and "spec" not in tool:
            # Its fields are here, and its files in that folder, as if it had a file there.
            own = tool | {"config": f"{tool['config']}agent.yaml"}
            return self.agent(own, name, here, posixpath.join(folder, tool["config"]), owner)
        own_fields = sorted(tool.keys() & BODY_KEYS - {"description"})
        if (own_fields and ("config" in tool or "spec" in tool)) or ("config" in tool and "spec" in tool):
            raise ValueError(f"Give config, spec or its own fields ({', '.join(own_fields)}), and only one of those.")
        if isinstance(tool.get("config"), str):
            path = posixpath.join(folder, tool["config"])
            self.origins[here] = self._load(path)
            data = self.origins[here].document.data
            for key in data.keys() & TOP_ONLY:
                self._error((*here, key), f'"{key}" counts only in the top agent. Move it there.')
            body = {key: value for key, value in data.items() if key not in AgentSpec.__annotations__}
            return self.agent(body | tool, data.get("name", name), here, posixpath.dirname(path), owner)
        return self.agent(tool, name, here, folder, owner)

    def _instructions(self, value: str, folder: str, name: object, here: Location) -> str:
        text = self.files.read(posixpath.join(folder, value.strip()))
        if text is not None and not text.strip():
            raise ValueError(f'The file "{value.strip()}" is empty.')
        if text is None and FILE_NAME.fullmatch(value.strip()):
            raise ValueError(f"{_missing(value.strip())} Add it, or write the instructions here.")
        return value if text is None else text

    def _rules(self, path: str, folder: str, name: object, here: Location) -> Any:
        origin = self._load(posixpath.join(folder, path))
        data = origin.document.data
        if unknown := sorted(data.keys() - {"version", "agent", "rules"}):
            raise ValueError(f'{path} has the unknown key "{unknown[0]}". It takes version, agent and rules.')
        if str(data.get("version")) not in ("1", "1.0"):
            raise ValueError(f'{path} must say version: "1.0".')
        if data.get("agent") != name:
            raise ValueError(f'{path} is for the agent "{data.get("agent")}", and this one is "{name}".')
        self.origins[here] = origin.at("rules")
        return data.get("rules")

    def _load(self, path: str) -> Origin:
        if (text := self.files.read(path)) is None:
            raise ValueError(_missing(path))
        try:
            document = yaml_text.parse(text)
        except yaml_text.YamlError as error:
            raise ValueError(f"{path}, line {error.line}: {error}") from error
        if not isinstance(document.data, dict):
            raise ValueError(f"{path} is not a map of keys.")
        return Origin(posixpath.normpath(path), document)

    def _error(self, location: Location, message: str) -> None:
        self.findings.append(Finding("error", location, message))


def is_agent(tool: Any) -> bool:
    return tool == "self" or (isinstance(tool, dict) and tool.get("type") in ("agent", "handoff"))


def _missing(path: str) -> str:
    return f'There is no file "{path}" among the agent\'s own.'
