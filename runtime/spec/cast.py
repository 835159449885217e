"""Gives each step and member an ordinary sub-agent, so that the card, the limits and every check cover it.

Like `resolver.py`, this works on plain data, before validation.
"""

import posixpath
from dataclasses import dataclass, field
from typing import Any

from runtime.formats.adl import assets, harness
from runtime.formats.detect import translate
from runtime.harnesses.outside.kinds import is_outside
from runtime.spec.checks import orchestration
from runtime.spec.checks.executor import is_known
from runtime.spec.checks.outside import OWN_KEYS
from runtime.spec.orchestration import Step, SubAgentsSpec, Workflow, plan_of, tool_name
from runtime.spec.own_files import OwnFiles, SeenFrom
from runtime.spec.problems import Finding, Location, Severity, dotted
from runtime.spec.resolver import BODY_KEYS, PLAIN_PROMPT, TOP_ONLY, is_agent
from runtime.spec.translation import Origin, Section, Translation
from runtime.spec.yaml_text import YamlDocument

PLACES = ("{}.yaml", "{}.yml", "{}.md", "{}/agent.yaml", "{}/config.yaml")
# A sub-agent can do without these. Any other key that only a top agent has may be a restriction.
HARMLESS = ("suggestions", "timers", "files", "unsupported")
SHARED_WITH_STEPS = ("rules", "skills", "knowledge", "terminals", "async")

Data = dict[str, Any]


def no_agent(name: str) -> str:
    return f'There is no agent "{name}". Add it under tools, or add its file: there is no file "{name}.yaml".'


@dataclass
class Cast:
    owner: Data
    """The agent that has the orchestration."""
    files: OwnFiles
    here: Location = ()
    folder: str = ""
    origins: dict[Location, Origin] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    agents: dict[str, Data] = field(default_factory=dict)
    """Those that the file does not have under `tools`."""
    made_files: dict[str, str] = field(default_factory=dict)

    def gather(self) -> dict[str, Data]:
        found = list(orchestration.check(self.owner["orchestration"]))
        self.findings += (Finding(each.severity, (*self.here, *each.location), each.message) for each in found)
        if any(each.severity == "error" for each in found):
            return {}
        match plan := plan_of(self.owner["orchestration"]):
            case Workflow():
                # Named agents come first, so that it is always a step whose name is found to be taken.
                steps = sorted(enumerate(plan.steps), key=lambda each: each[1].overrides or not each[1].agent)
                for index, step in (each for each in steps if not each[1].hitl):
                    self._step(step, ("orchestration", "steps", index))
                self._report_unused([step for step in plan.steps if not step.hitl])
            case SubAgentsSpec():
                for index, member in enumerate(plan.members):
                    self._named(member.agent, ("orchestration", "members", index, "agent"))
        return self.agents

    @property
    def _tools(self) -> Data:
        return _map(self.owner.get("tools"))

    def _report_unused(self, steps: list[Step]) -> None:
        """A workflow calls no model itself, so what it has counts only through its steps."""
        named = {tool_name(step.agent) for step in steps if step.agent}
        own = [step for step in steps if not step.agent]
        for name, tool in self._tools.items():
            if name not in named and (is_agent(tool) or not own):
                self._report("warning", ("tools", name), "No step has this, so it is not used.")
        if all(step.system_prompt.strip() for step in own):
            for key in (
                key for key in ("prompt", "instructions") if self.owner.get(key) not in (None, "", PLAIN_PROMPT)
            ):
                self._report("warning", (key,), "Every step has a prompt of its own, so this one is not used.")
        for key in filter(self.owner.get, ("timers", *(() if own else ("rules", "knowledge", "terminals")))):
            self._report("warning", (key,), "No step has this, so it is not used.")

    def _step(self, step: Step, at: Location) -> None:
        key = step.sub_agent
        if step.agent and not step.overrides:
            return self._named(step.agent, (*at, "agent"))
        if key in self._tools or key in self.agents:
            advice = f'Rename this step, or write "agent: {key}" to give it to that sub-agent.'
            return self._report("error", (*at, "name"), f'A tool or another step is called "{key}". {advice}')
        self.origins[*self.here, "tools", key] = self._origin(at)
        agent = self._find(step.agent, key, (*at, "agent")) if step.agent else self._like_its_owner()
        if agent is None:
            return None
        if agent.get("spec") or not str(agent.get("config", "/")).endswith("/"):
            message = f'"{step.agent}" is defined elsewhere. Set its prompt, harness and assets there.'
            return self._report("error", at, message)
        if step.system_prompt.strip():
            agent = _without(agent, "instructions") | {"prompt": step.system_prompt}
        if step.harness:
            agent = self._on_harness(agent, step.harness, key, (*at, "harness"))
        if not step.agent and is_outside(_harness_of(agent) or _harness_of(self.owner)):
            agent = _without(agent, "tools", "terminals", "knowledge")
        self.agents[key] = self._with_assets(agent, step.ai_assets, key, at) if step.ai_assets else agent
        return None

    def _named(self, name: str, at: Location) -> None:
        key = tool_name(name)
        if key not in self.agents and (agent := self._find(name, key, at)) and key not in self._tools:
            self.agents[key] = agent

    def _find(self, name: str, key: str, at: Location) -> Data | None:
        if (own := self._tools.get(tool_name(name))) is not None:
            if own == "self" or _map(own).get("type") == "agent":
                return _map(own) or {"type": "agent", "spec": "self"}
            self._report("error", at, f'"{name}" is a tool of another kind. Name one with "type: agent".')
            return None
        for path in (posixpath.join(start, place.format(name)) for start in ("", "agents") for place in PLACES):
            try:
                if (text := self.files.read(posixpath.join(self.folder, path))) is not None:
                    return self._from_file(posixpath.normpath(path), text, key, at)
            except ValueError as error:
                self._report("error", at, f"{path} cannot be read. {error}")
                return None
        if is_known(name) and not is_outside(name):
            self.origins[*self.here, "tools", key] = self._origin(at)
            executor = {"harness": harness.CLIS.get(name, name)}
            described = {"type": "agent", "description": f"A general assistant on {name}.", "prompt": PLAIN_PROMPT}
            return described | {"executor": executor} | self._sandbox()
        self._report("needs", at, no_agent(name))
        return None

    def _from_file(self, path: str, text: str, key: str, at: Location) -> Data | None:
        own_folder = posixpath.dirname(path)
        folder = posixpath.join(self.folder, own_folder).rstrip("/")
        out = translate(text, posixpath.basename(path), SeenFrom([folder], self.files))
        for problem in out.problems:
            where = f"{posixpath.join(folder, problem.file)}, line {problem.line}"
            self._report(problem.severity, at, f"{where}: {problem.message}")
        if any(problem.severity == "error" for problem in out.problems):
            return None
        for top_only in sorted(out.data.keys() & TOP_ONLY - BODY_KEYS - set(HARMLESS)):
            self._report("needs", at, f'{path} has "{top_only}", which counts only in the top agent. Move it there.')
        self._take(out, key, at, folder, folder)
        agent = _without(out.data, *TOP_ONLY, "name", "team", "metadata", "evals") | {"type": "agent"}
        return agent | ({"config": f"{own_folder}/"} if own_folder else {})

    def _like_its_owner(self) -> Data:
        owner = self.owner
        agent = {"type": "agent", "prompt": owner.get("instructions") or owner.get("prompt") or PLAIN_PROMPT}
        agent |= {key: owner[key] for key in SHARED_WITH_STEPS if key in owner} | self._sandbox()
        if tools := {name: "inherit" for name, tool in self._tools.items() if not is_agent(tool)}:
            agent["tools"] = tools
        # A sub-agent takes its parent's harness and model by itself, and not these.
        kept: tuple[str, ...] = ("temperature", "reasoning_effort", "retry_on_error")
        kept += ("harness", *OWN_KEYS) if is_outside(_harness_of(owner)) else ()
        executor = {key: value for key, value in _map(owner.get("executor")).items() if key in kept}
        return agent | ({"executor": executor} if executor else {})

    def _sandbox(self) -> Data:
        return {"os_env": "inherit"} if self.owner.get("os_env") is not None else {}

    def _on_harness(self, agent: Data, given: Data, key: str, at: Location) -> Data:
        kind, sets_sandbox = given.get("type"), bool(given.keys() & {"sandbox", "workingDir"})
        # ADL's reader would take a missing type for claude-code, and does not know all of our harnesses.
        is_ours = not kind or (isinstance(kind, str) and kind not in harness.TYPES and is_known(kind))
        out = self._translation(at)
        section = Section(out, self._origin(at), given | ({"type": "pi" if sets_sandbox else "api"} if is_ours else {}))
        harness.read(out, Section(out, section.origin, None), section)
        if section.get("permissions") == "interactive":
            asks = {"action": "ask", "on_phases": ["tool_call"]}
            policy = {"handler": "make_fixed_action_callable", "factory_params": asks}
            agent = agent | {"policies": _map(agent.get("policies")) | {"step_approvals": policy}}
        section.finish()
        self._take_problems(out, key, at)
        executor = out.data["executor"] | ({"harness": kind} if is_ours else {})
        before = agent.get("executor")
        before = {"model": before} if isinstance(before, str) else _map(before)
        before = _without(before, *OWN_KEYS) if kind else before
        if executor.keys() & {"model", "model_tier"}:
            before = _without(before, "model", "model_tier", "auth")
        changed = agent | _without(out.data, "metadata", "unsupported")
        passes_secrets = "env_passthrough" in _map(out.data.get("os_env")).get("sandbox", ())
        if "os_env" in agent and not (sets_sandbox or passes_secrets):
            changed["os_env"] = agent["os_env"]
        return changed | {"executor": before | {name: value for name, value in executor.items() if value}}

    def _with_assets(self, agent: Data, given: Data, key: str, at: Location) -> Data:
        out = self._translation(at)
        assets.read(out, Section(out, self._origin(at), {"aiAssets": given}))
        self._take_problems(out, key, at)
        agent = dict(agent)
        if "tools" in out.data:
            agent["tools"] = _map(agent.get("tools")) | out.data["tools"]
        for name in ("rules", "skills"):
            if isinstance(out.data.get(name), list):
                agent[name] = [*(agent[name] if isinstance(agent.get(name), list) else ()), *out.data[name]]
        return agent

    def _translation(self, at: Location) -> Translation:
        return Translation("adl", self._origin(at).file, "", SeenFrom([self.folder], self.files))

    def _take_problems(self, out: Translation, key: str, at: Location) -> None:
        for problem in out.problems:
            self._report(problem.severity, (*at, *self._below(at, problem.path)), problem.message)
        self._take(out, key, at, self.folder, "")

    def _below(self, at: Location, path: str) -> Location:
        rest = path.removeprefix(dotted(self._origin(at).location)).replace("[", ".").replace("]", "")
        return tuple(int(part) if part.isdecimal() else part for part in rest.split(".") if part)

    def _take(self, out: Translation, key: str, at: Location, folder: str, read_in: str) -> None:
        """What a translation holds beside the agent's own fields: its needs, its files and its lines."""
        for message in _map(out.data.get("unsupported")).values():
            self._report("needs", at, str(message))
        for name, text in _map(out.data.get("files")).items():
            path = posixpath.join(folder, name)
            if not isinstance(text, str) or self.files.taken.setdefault(path, text) != text:
                self._report("error", at, f'Two different files are called "{path}". Rename one.')
            self.made_files[path] = text
        for location, origin in out.origins.items():
            moved = Origin(posixpath.join(read_in, origin.file), origin.document, origin.location)
            self.origins[*self.here, "tools", key, *location] = moved

    def _origin(self, at: Location) -> Origin:
        location = (*self.here, *at)
        start = next((start for start in range(len(location), -1, -1) if location[:start] in self.origins), None)
        return (
            Origin("", YamlDocument({}), at) if start is None else self.origins[location[:start]].at(*location[start:])
        )

    def _report(self, severity: Severity, at: Location, message: str) -> None:
        self.findings.append(Finding(severity, (*self.here, *at), message))


def _map(value: object) -> Data:
    return value if isinstance(value, dict) else {}


def _without(data: Data, *keys: str) -> Data:
    return {key: value for key, value in data.items() if key not in keys}


def _harness_of(agent: Data) -> str:
    return str(_map(agent.get("executor")).get("harness", ""))
