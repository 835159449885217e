"""An Omnigent bundle: a config.yaml with `spec_version`, and the agents/, skills/ and tools/ beside it."""

import posixpath
from dataclasses import dataclass

from runtime.formats.omnigent import python_tools
from runtime.formats.omnigent.agent import Above, finish, give_plain_prompt, hold_programs, read_body, read_tools
from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.formats.omnigent.tools import read_builtins, read_server
from runtime.spec import yaml_text
from runtime.spec.own_files import MOST_FILES
from runtime.spec.problems import Location, did_you_mean
from runtime.spec.resolver import DEEPEST, FILE_NAME, MOST_AGENTS, TOP_ONLY
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.skills import skill_folders
from runtime.spec.translation import Origin, Section, Translation

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")


def read(out: Translation, top: Section) -> None:
    agent, above = OmnigentPart(out, top.origin, top.values), Above()
    if agent.take("spec_version") not in (1, "1") or top.values["spec_version"] is True:
        agent.report("error", "spec_version", "Only spec_version: 1 is known.")
    if agent.data.get("name") is None:
        agent.data["name"] = "agent"
        out.mapped.append('The bundle has no name, so it is called "agent".')
    Bundle(out).agent(agent, "", above)
    above.labels.add_to(agent)
    finish(agent, agent.done(AgentSpec))


@dataclass
class Bundle:
    out: Translation
    agents: int = 0

    def agent(self, agent: OmnigentPart, folder: str, above: Above) -> None:
        if agent.take("params"):
            agent.keep("params")
        if agent.take("interaction"):
            agent.keep("interaction")
        agent.no_effect("compaction", "capabilities", "output_schema")
        below = read_body(agent, above)
        self._prompt(agent, folder)
        tools = OmnigentPart(self.out, agent.origin.at("tools"), agent.take("tools"), (*agent.to, "tools"))
        listed, timeout = tools.take("agents", list) or [], tools.take("timeout", int, float)
        tools.no_effect("retry")
        tools.needs({"sandbox": "Python tools run in the agent's sandbox, not in this container."})
        found = read_builtins(tools)
        children = self._sub_agents(tools, listed, folder, below)
        for more in (
            read_tools(tools, above, below),
            self._servers(tools, folder),
            self._code(tools, folder),
            children,
        ):
            for name in more.keys() & found.keys():
                tools.report("error", name, f'Two tools or sub-agents are called "{name}". Rename one.')
            found |= more
        for name, tool in found.items() if timeout else ():
            if isinstance(tool, dict) and (tool.get("type") == "mcp" or "callable" in tool):
                found[name] = {"timeout": timeout} | tool
        if found:
            agent.data["tools"] = found
        hold_programs(agent, above.limit)
        self._skills(agent, folder, is_leaf=bool(folder) and not children)

    def _prompt(self, agent: OmnigentPart, folder: str) -> None:
        instructions, prompt = agent.take("instructions", str), agent.take("prompt", str)
        key, text = ("instructions", instructions) if instructions else ("prompt", prompt or "")
        if instructions and prompt:
            agent.report("warning", "prompt", '"instructions" wins, so this prompt is not used.')
            agent.keep("prompt")
        for name in [text.strip()] if text.strip() else INSTRUCTION_FILES:
            if (self.out.beside.read(posixpath.normpath(posixpath.join(folder, name))) or "").strip():
                agent.data["instructions"] = name
                self.out.mapped.append(f"{posixpath.join(folder, name)} became the instructions.")
                return
        if FILE_NAME.fullmatch(text.strip()):
            agent.report("needs", key, f'There is no file "{text.strip()}", so its name is the whole prompt.')
        agent.data["prompt"] = text
        if not text.strip():
            give_plain_prompt(agent, key)

    def _skills(self, agent: OmnigentPart, folder: str, is_leaf: bool) -> None:
        """Omnigent's key picks among the skills of its host. A bundle's own are always there."""
        paths = (path.removeprefix(folder) for path in self.out.beside.names_in(f"{folder}skills"))
        own = [name for name, _ in skill_folders(paths)]
        wanted = agent.take("skills", str, list)
        if isinstance(wanted, str) and wanted not in ("all", "none"):
            agent.report("error", "skills", "Write all, none or a list of names.")
        elif isinstance(wanted, list) and (absent := [str(name) for name in wanted if name not in own]):
            agent.report("needs", "skills", f"The agent does not get {', '.join(absent)}. Put them in skills/.")
        elif own and wanted not in (None, "all"):
            agent.mapped("skills", "picks among the skills of Omnigent's host, so the bundle's own stay")
        # A list would also keep its sub-agents from their own skills.
        if is_leaf:
            agent.data["skills"] = own

    def _sub_agents(self, tools: OmnigentPart, listed: list[object], folder: str, above: Above) -> Data:
        declared: dict[str, tuple[str, Section]] = {}
        for path in self._paths(f"{folder}agents", depth=2):
            if posixpath.basename(path) in ("config.yaml", "config.yml"):
                config, own = self._open(path), f"{posixpath.dirname(path)}/"
                name = config.get("name", str) or own.split("/")[-2]
                if declared.setdefault(name, (own, config))[0] != own:
                    config.report("error", "name", f'Another sub-agent is called "{name}". Rename one.')
                elif name not in listed:
                    config.report("warning", "name", f'tools.agents does not list "{name}", so it is not used.')
        found = {}
        for index, name in enumerate(map(str, listed)):
            origin = tools.origin.at("agents", index)
            if name in declared and name not in found:
                own, config = declared[name]
                found[name] = {"type": "agent", "config": own.removeprefix(folder)}
                found[name] |= self._sub_agent(config, own, (*tools.to, name), above)
                self.out.mapped.append(f"{own} became the sub-agent {name}.")
            elif name in declared or name in tools.data:
                continue
            elif declared:
                self.out.report("error", origin, f'No sub-agent is called "{name}". {did_you_mean(name, declared)}')
            else:
                self.out.report("needs", origin, f'There is no sub-agent "{name}". Open the whole folder.')
        return found

    def _sub_agent(self, config: Section, folder: str, to: Location, above: Above) -> Data:
        self.agents += 1
        if self.agents > MOST_AGENTS or len(to) > 2 * DEEPEST:
            return {}  # Our own checks report that.
        child = OmnigentPart(self.out, config.origin, config.values, to)
        self.out.origins[to] = config.origin
        child.take("spec_version")
        child.take("name")
        self.agent(child, folder, above)
        child.warn({"timers": "Only the top agent can set timers."})
        child.no_effect("team", "metadata")
        child.take("cancellable")
        child.needs(dict.fromkeys(sorted(TOP_ONLY), "This counts only in the top agent. Move it there."))
        return child.done(AgentBody)

    def _servers(self, tools: OmnigentPart, folder: str) -> Data:
        found = {}
        for path in (path for path in self._paths(f"{folder}tools/mcp") if path.endswith((".yaml", ".yml"))):
            file = self._open(path)
            name = file.get("name", str) or posixpath.splitext(posixpath.basename(path))[0]
            server = OmnigentPart(self.out, file.origin, file.values | {"type": "mcp"}, (*tools.to, name))
            self.out.origins[server.to] = file.origin
            server.take("name")
            if name in found:
                server.report("error", "name", f'Another server is called "{name}". Rename one.')
            elif data := read_server(server):
                found[name] = data
                self.out.mapped.append(f"{path} became the MCP server {name}.")
        return found

    def _code(self, tools: OmnigentPart, folder: str) -> Data:
        found = {}
        for path in (*self._paths(f"{folder}tools/python"), *self._paths(f"{folder}tools/typescript")):
            stem, suffix = posixpath.splitext(posixpath.basename(path))
            if suffix not in (".py", ".ts"):
                continue
            origin, text = Origin(path, yaml_text.YamlDocument({})), self.out.beside.read(path) or ""
            module = python_tools.parse(text) if suffix == ".py" else None
            names = python_tools.tools_in(module) if module else []
            if suffix == ".ts":
                cause = "TypeScript tools do not run here. Serve it over MCP"
            elif module is None or not stem.isidentifier():
                cause = "Python cannot import it. Check its name and its syntax"
            elif absent := python_tools.lacking(module):
                cause = f"it uses Omnigent's {', '.join(absent)}"
            else:
                cause = "" if names or stem.startswith("_") else "no function in it is marked with @tool"
            if cause:
                self.out.report("needs", origin, f"The agent gets no tool from {path}: {cause}.")
                continue
            for name in names:
                if name in found:
                    self.out.report("error", origin, f'Another function is called "{name}". Rename one.')
                found[name] = {"type": "function", "callable": f"tools.python.{stem}.{name}"}
                self.out.origins[(*tools.to, name)] = origin
                self.out.mapped.append(f"{name} in {path} became a Python tool.")
                self.out.data["files"] = dict(python_tools.STAND_INS)
        return found

    def _paths(self, folder: str, depth: int = 1) -> list[str]:
        names = list(self.out.beside.names_in(folder))
        # A longer listing is cut short, and what was cut could be a sub-agent's policies.
        if len(names) > MOST_FILES:
            raise ValueError(f"{folder}/ holds over {MOST_FILES} files. Remove some.")
        return sorted(path for path in names if path.count("/") == folder.count("/") + depth)

    def _open(self, path: str) -> Section:
        return self.out.open(path, self.out.beside.read(path) or "")
