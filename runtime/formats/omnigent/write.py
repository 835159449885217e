"""An agent as Omnigent's single file, or as its bundle where that loses less."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from runtime.formats.credentials import without_keys
from runtime.formats.omnigent import python_tools
from runtime.formats.omnigent.write_policies import FIXED, write_policy
from runtime.formats.written import Loss, Written, yaml_of
from runtime.policies.builtins import is_python
from runtime.spec.base import VARIABLE
from runtime.spec.checks.executor import OF_ADL
from runtime.spec.family import as_child, folders_of, reachable
from runtime.spec.os_env import OsEnv
from runtime.spec.own_files import seen_from
from runtime.spec.reader import Package
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_specs import WEB_TOOLS, BuiltinSpec, FunctionSpec, McpSpec

Data = dict[str, Any]
# Any other field that is lost counts as a restriction, so one added to the spec later does too.
HARMLESS = {
    *("description", "team", "params", "evals", "metadata", "pass_history", "timers", "optional", "knowledge"),
    "suggestions",
    *("model_tier", "temperature", "reasoning_effort", "context_window", "retry_on_error", "session_prefix"),
}
# Omnigent gives these a meaning, so they are only ever written on purpose.
READ_BY_OMNIGENT = re.compile(r"agents/|skills/|tools/(mcp|python|typescript)/|config\.yaml$|omnigent_client/")
HARNESS_NAMES = {"claude-code": "claude-sdk"}
SANDBOX_KEYS = {"read_paths", "write_paths", "write_files", "egress_rules", "env_passthrough"}
TERMINAL_KEYS = {"command", "args", "env", "scrollback", "allow_cwd_override"}


def write(spec: AgentSpec) -> Written:
    single, bundle = Writer(spec, in_bundle=False), Writer(spec, in_bundle=True)
    forms = [single.written(), bundle.written()]
    if single.lacks_parts:
        return forms[1]
    return min(forms, key=lambda form: (sum(loss.restriction for loss in form.losses), len(form.losses)))


@dataclass
class Member:
    """An agent or sub-agent as it runs, with where it is in our file and where it goes in the bundle."""

    body: AgentBody
    where: str = ""
    folder: str = ""
    folders: list[str] = field(default_factory=lambda: [""])


@dataclass
class Writer:
    spec: AgentSpec
    in_bundle: bool
    losses: list[Loss] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=lambda: {"ui"})
    lacks_parts: bool = False
    """A tool or skill that only a bundle can hold is left out."""

    def written(self) -> Written:
        spec = self.spec
        data: Data = {"spec_version": 1} if self.in_bundle else {}
        data |= {"name": self.name(spec.name, "name", restriction=False)} | self.agent(Member(spec))
        data |= spec.model_dump(include={"timers", "cancellable"}, exclude_defaults=True)
        schema = {name: {"values": label.values} for name, label in spec.label_schema.items()}
        if not self.in_bundle:
            data |= _filled({"labels": spec.labels, "label_schema": schema})
        elif spec.labels or schema:
            initial = {name: {"initial": value} for name, value in spec.labels.items()}
            labels = {name: initial.get(name, {}) | schema.get(name, {}) for name in initial | schema}
            data["guardrails"] = {"labels": labels} | data.get("guardrails", {})
        if not spec.cancellable:
            self.lose("cancellable", "Omnigent lets everyone stop a turn.")
        filename = "config.yaml" if self.in_bundle else "agent.yaml"
        return Written(Package(filename, yaml_of(data), self.files), list(dict.fromkeys(self.losses)))

    def lose(self, where: str, why: str, restriction: bool = False) -> None:
        self.losses.append(Loss(f"{where}: {why}", restriction))

    def rest(self, model: BaseModel, where: str, said: Iterable[str]) -> None:
        for key in model.model_dump(exclude=set(said), exclude_defaults=True, by_alias=True):
            self.lose(f"{where}{key}", "Omnigent cannot say this.", key not in HARMLESS)

    def name(self, ours: str, where: str, restriction: bool = True) -> str:
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", ours)
        while name in self.names:
            name += "_"
        self.names.add(name)
        if name != ours:
            self.lose(where, f'Omnigent takes only unique ASCII names, so it is called "{name}".', restriction)
        return name

    def agent(self, member: Member) -> Data:
        body, where = member.body, member.where
        is_whole = self.in_bundle or not where
        said = {"description", "prompt", "instructions", "rules", "executor", "os_env", "tools", "skills"}
        said |= {"type", "config", "spec", "name", "labels", "label_schema", "timers", "cancellable", "files"}
        said |= {"terminals", "policies", "ask_timeout"} if is_whole else set()
        said |= {"async_"} if self.in_bundle else {"pass_history", "max_sessions"}
        # `convert` lists what is unsupported.
        self.rest(body, where, {*said, "unsupported"})
        if body.rules:
            self.lose(f"{where}rules", "They become part of the prompt.")
        data = _filled({"description": body.description}) | {"prompt": body.system_prompt}
        data["executor"] = self.executor(body, f"{where}executor.")
        if body.os_env:
            data["os_env"] = self.os_env(body.os_env, f"{where}os_env")
        if self.in_bundle and not body.async_:
            data["async"] = False
        self.skills(member)
        data |= _filled({"tools": self.tools(member)})
        if not is_whole:
            return data
        guards = body.model_dump(include={"ask_timeout"}, exclude_defaults=True)
        guards = {key: math.ceil(value) for key, value in guards.items()} | _filled({"policies": self.policies(member)})
        data |= _filled({"terminals": self.terminals(body, where)})
        # Left out, the agent would get every skill that is installed where Omnigent runs.
        return data | {"skills": "none"} | (_filled({"guardrails": guards}) if self.in_bundle else guards)

    def executor(self, body: AgentBody, where: str) -> Data:
        executor = body.executor
        harness = HARNESS_NAMES.get(executor.harness, executor.harness)
        if harness in OF_ADL or harness.startswith("ext:"):
            self.lose(f"{where}harness", f"Omnigent has no harness {harness}.", True)
            harness = "api"
        if harness == "api":
            harness = "claude-sdk" if "claude" in (executor.model or "claude") else "openai-agents"
            self.lose("executor.harness", "Omnigent has no loop of its own, so the agent runs on a vendor's harness.")
        said = {"model", "auth"}
        said |= {"reasoning_effort", "context_window", "max_iterations"} if self.in_bundle else set()
        data = executor.model_dump(include=said, exclude_defaults=True)
        if executor.auth and executor.auth.api_key and not VARIABLE.search(executor.auth.api_key):
            data["auth"]["api_key"] = "${MODEL_API_KEY}"
            self.lose(f"{where}auth", "The model's key is not written. Put it in the variable MODEL_API_KEY.")
        self.rest(executor, where, {*said, "harness", *(["timeout_seconds"] if self.in_bundle else [])})
        if not self.in_bundle:
            return {"harness": harness, **data}
        if executor.timeout_seconds:
            data["timeout"] = math.ceil(executor.timeout_seconds)
        return {"type": "omnigent", **data, "config": {"harness": harness}}

    def os_env(self, os_env: OsEnv, where: str) -> Data:
        own = os_env.sandbox
        sandbox = {} if own.type in ("auto", "none") else {"type": own.type}
        data = {**sandbox, "write_paths": [], **own.model_dump(include=SANDBOX_KEYS, exclude_defaults=True)}
        if own.type == "none":
            data["write_paths"] = list(dict.fromkeys([".", *own.write_paths]))
            self.lose(f"{where}.sandbox.type", "It is written as it runs here: confined, with its folder writable.")
        if not own.allow_network:
            data.pop("egress_rules", None)
        elif not own.egress_rules:
            self.lose(f"{where}.sandbox.allow_network", "In Omnigent this opens private addresses too.", True)
        self.rest(os_env, f"{where}.", {"type", "cwd", "sandbox"})
        self.rest(own, f"{where}.sandbox.", {*SANDBOX_KEYS, "type", "allow_network"})
        return {"type": "caller_process", "cwd": os_env.cwd, "sandbox": data | {"allow_network": own.allow_network}}

    def terminals(self, body: AgentBody, where: str) -> Data:
        found = {}
        for name, terminal in body.terminals.items():
            here, own = f"{where}terminals.{name}", terminal.os_env or (None if body.os_env else OsEnv())
            self.rest(terminal, f"{here}.", {*TERMINAL_KEYS, "os_env"})
            found[name] = {
                "command": terminal.command,
                **terminal.model_dump(include=TERMINAL_KEYS, exclude_defaults=True),
                "os_env": self.os_env(own, f"{here}.os_env") if own else "inherit",
            }
        return found

    def policies(self, member: Member) -> Data:
        found = {}
        for name, policy in member.body.policies.items():
            where = f"{member.where}policies.{name}"
            data, losses = write_policy(policy, where, self.in_bundle)
            self.losses += losses
            if data:
                found[name] = data
            if data and is_python(policy.handler):
                self.bring_code(member)
            named = [*(policy.on or ()), *(policy.factory_params.get("on_tools") or ())] if FIXED in str(data) else []
            groups = (*member.body.tools_of(McpSpec), *member.body.tools_of(SubAgentSpec))
            if any(re.search(r"[*?\[]", tool) or tool.rpartition(":")[2] in groups for tool in map(str, named)):
                self.lose(where, "Omnigent matches only a tool's exact name: no wildcard, server or sub-agent.", True)
        return found

    def skills(self, member: Member) -> None:
        for name, skill in skills_of(member.body, self.files_of(member)).items():
            where, folder = f"{member.where}skills.{name}", re.sub(r"[^a-z0-9-]", "-", name.lower())
            path = f"{member.folder}skills/{folder}"
            if not self.in_bundle or f"{path}/SKILL.md" in self.files:
                self.lacks_parts = True
                self.lose(where, "The skill is left out.")
                continue
            if folder != name:
                self.lose(where, f'It is called "{folder}", so a policy that names it misses it.', True)
            head = yaml_of({**skill.front_matter, "name": folder, "description": skill.description})
            self.files[f"{path}/SKILL.md"] = f"---\n{head}---\n{skill.body}\n"
            self.files |= {f"{path}/{inside}": text for inside, text in skill.files.items()}

    def tools(self, member: Member) -> Data:
        found: Data = {}
        for name, tool in member.body.tools.items():
            where = f"{member.where}tools.{name}"
            if isinstance(tool, SubAgentSpec) and name in reachable(member.body):
                self.sub_agent(member, name, tool, found)
            elif isinstance(tool, SubAgentSpec) or not (isinstance(tool, McpSpec) or member.body.allows(name)):
                self.lose(where, "It is left out, since allowed_tools does not keep it.")
            elif isinstance(tool, McpSpec) and (self.in_bundle or not member.where):
                found |= self.server(member, name, tool)
            elif isinstance(tool, BuiltinSpec) and self.in_bundle and name in WEB_TOOLS:
                found.setdefault("builtins", []).append(name)
                self.rest(tool, f"{where}.", {"type"})
            elif not isinstance(tool, FunctionSpec) or not self.in_bundle:
                self.lacks_parts = True
                self.lose(where, "Omnigent has no such tool.")
        if self.in_bundle:
            self.functions(member)
        return found

    def sub_agent(self, parent: Member, ours: str, child: SubAgentSpec, found: Data) -> None:
        where = f"{parent.where}tools.{ours}"
        if child.spec:
            if self.in_bundle or parent.where:
                self.lose(where, "Only the top of a single file can have a copy of itself, so it is left out.")
            else:
                found[self.name(ours, where)] = {"type": "agent", "spec": "self"}
                self.rest(child, f"{where}.", {"type", "spec"})
            return
        if child.type == "handoff":
            self.lose(where, "Omnigent has no handoff, so it becomes a sub-agent.")
        if parent.body.policies:
            self.lose(where, "Its parent's policies bind it here, and may not in Omnigent.", True)
        name = self.name(ours, where)
        folder = f"{parent.folder}agents/{name}/"
        data = self.agent(Member(as_child(parent.body, child), f"{where}.", folder, folders_of(child, parent.folders)))
        if self.in_bundle:
            self.files[f"{folder}config.yaml"] = yaml_of({"spec_version": 1, "name": name, **data})
            found.setdefault("agents", []).append(name)
        else:
            history = {"pass_history": True} if child.pass_history or child.type == "handoff" else {}
            found[name] = {"type": "agent", **data, **history, "max_sessions": child.max_sessions}

    def server(self, member: Member, name: str, server: McpSpec) -> Data:
        where = f"{member.where}tools.{name}"
        if server.tools == []:
            self.lose(where, "It keeps none of its tools, so it is left out.")
            return {}
        said = {"description", "url", "headers", "command", "args", "env", "tools"}
        server, losses = without_keys(name, server)
        self.losses += losses
        data = server.model_dump(include=said, exclude_defaults=True)
        self.rest(server, f"{where}.", {*said, "type", *(["timeout"] if self.in_bundle else [])})
        if server.command:
            self.lose(where, "Omnigent does not hold a local server to the agent's sandbox.", True)
            if any(word.startswith("/agent/") for word in server.command_line(self.files_of(member))):
                self.bring_code(member)
                self.lose(where, "Omnigent looks for its files from where it is started. Adjust their paths.")
        if not self.in_bundle:
            return {name: {"type": "mcp", **data}}
        head = {"name": name, "transport": "stdio" if server.command else "http"}
        text = yaml_of({**head, **data, "timeout": math.ceil(server.timeout)})
        self.files[f"{member.folder}tools/mcp/{name}.yaml"] = text
        return {}

    def functions(self, member: Member) -> None:
        """Each module is copied to tools/python, with its functions marked as tools at its end."""
        files, modules = self.files_of(member), dict[str, dict[str, FunctionSpec]]()
        for name, tool in member.body.tools_of(FunctionSpec).items():
            if member.body.allows(name):
                modules.setdefault(tool.callable.rpartition(".")[0], {})[name] = tool
        for module, tools in modules.items():
            stem = module.replace(".", "/")
            source = files.get(f"{stem}/__init__.py") or files.get(f"{stem}.py") or ""
            text, kept = python_tools.with_tools(source, {n: (t.callable, t.description) for n, t in tools.items()})
            for name, tool in tools.items():
                where = f"{member.where}tools.{name}"
                if name not in kept:
                    self.lose(where, "It is left out: it is no plain function of the agent's own, by a Python name.")
                    continue
                self.lose(where, "Omnigent does not hold Python to the agent's sandbox.", True)
                self.rest(tool, f"{where}.", {"type", "callable", "description"})
            if kept:
                name = module.removeprefix("tools.python.").replace(".", "_")
                self.files[f"{member.folder}tools/python/{name}.py"] = text
                self.bring_code(member)

    def files_of(self, member: Member) -> dict[str, str]:
        return seen_from(member.folders, self.spec.files)

    def bring_code(self, member: Member) -> None:
        for path, text in self.files_of(member).items():
            if not READ_BY_OMNIGENT.match(path) and not path.endswith(("agent.yaml", ".md")):
                self.files.setdefault(f"{member.folder if self.in_bundle else ''}{path}", text)


def _filled(data: Data) -> Data:
    return {key: value for key, value in data.items() if value}
