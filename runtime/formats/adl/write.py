"""An agent as the newest generation of ADL."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from runtime.formats.adl.harness import CLIS, EXTENSION, GATEWAYS, PLACES, REQUIRED, TAKEN, WITH_WORKSPACE
from runtime.formats.adl.read import DEVCONTAINER_EVAL_SECONDS
from runtime.formats.adl.values import slug
from runtime.formats.credentials import without_keys
from runtime.formats.tool_names import CLAUDE_CODE
from runtime.formats.written import Loss, Written, changed_fields, yaml_of
from runtime.models.catalog import BARE_IDS, maker_of
from runtime.policies.builtins import rules_of
from runtime.policies.fixed import FixedAction
from runtime.policies.verdict import Rule
from runtime.spec.base import VARIABLE
from runtime.spec.cast import Cast
from runtime.spec.evals import EvalCase
from runtime.spec.os_env import OS_TOOLS
from runtime.spec.own_files import Given, OwnFiles
from runtime.spec.reader import Package
from runtime.spec.schema import AgentSpec
from runtime.spec.skills import skill_folders, skills_of
from runtime.spec.tool_specs import McpSpec

Data = dict[str, Any]

THEIR_HARNESS = {ours: theirs for theirs, ours in CLIS.items()} | {
    "claude": "claude-code",
    "claude-code": "claude-code",
}
THEIR_TOOL = {ours: [theirs] for theirs, ours in CLAUDE_CODE.items()} | {"sys_os_edit": ["Edit", "MultiEdit"]}
GRADERS = ("contains", "exact", "regex", "llm", "none")
# Whatever else a spec has, now or later, is listed as lost.
SAID = (
    *("name", "description", "prompt", "instructions", "rules", "executor", "os_env", "tools", "allowed_tools"),
    *("skills", "policies", "ask_timeout", "suggestions", "allowed_harnesses", "evals", "files", "orchestration"),
    *("metadata", "unsupported"),
)
SAID_OF_A_CASE = ("name", "description", "input", "messages", "expect", "tags", "timeout", "disabled", "working_dir")
HARMLESS = (
    *("team", "params", "timers", "terminals", "cancellable", "labels", "label_schema", "description", "knowledge"),
    *("model_tier", "temperature", "reasoning_effort", "retry_on_error", "context_window", "async"),
)


def write(spec: AgentSpec) -> Written:
    writer = _Writer(spec)
    source = yaml_of(writer.agent())
    return Written(Package("agent.yaml", source, writer.files), writer.losses)


def _filled(**values: Any) -> Data:
    return {key: value for key, value in values.items() if value}


class _Writer:
    def __init__(self, spec: AgentSpec) -> None:
        self.spec, self.notes = spec, dict(spec.metadata)
        self.losses: list[Loss] = []
        self.files: dict[str, str] = {}
        self.env: dict[str, str] = {}
        self.kind = self._kind()

    def agent(self) -> Data:
        spec, harness, approvals = self.spec, self._harness(), self._approvals()
        self._lose_others(spec, SAID)
        if "::" in spec.name:
            self._lose("An ADL id has no plugin's name before it.")
        rules = sorted(spec.rules, key=lambda rule: -rule.priority)
        if any(rule.category or rule.name or rule.priority for rule in rules):
            self._lose("ADL's rules keep their text and order, and have no title, category or priority.")
        wait = None if spec.ask_timeout == 86400 else max(int(spec.ask_timeout), 1)
        data = _filled(
            adl="1.0",
            id=spec.name.rpartition("::")[2],
            name=self._note("name", str) or spec.name,
            description=spec.description,
            version=self._note("version", str),
            tags=self._note("tags", list),
            harness=harness | _filled(permissions=approvals and "interactive"),
            allowedHarnesses=self._allowed(),
            env=self.env,
            systemPrompt=spec.base_prompt,
            promptSuggestions=[{"title": each.title, "prompt": each.prompt} for each in spec.suggestions],
            aiAssets=_filled(
                mcpServers=list(self._servers()),
                skills=list(self._skills()),
                rules=[
                    {"name": rule.id if slug(rule.id) == rule.id != "" else f"rule-{n}", "content": rule.rule}
                    for n, rule in enumerate(rules, 1)
                ],
            ),
            toolApprovals=approvals,
            hitl=_filled(ttlSeconds=wait),
            orchestration=spec.orchestration,
            evals=[self._case(case) for case in spec.evals],
        )
        if self.notes:
            self._lose(f"ADL has no place for this metadata: {', '.join(self.notes)}.")
        if left := sorted(spec.files.keys() - self.files.keys()):
            self._lose(f"These files are not written: {', '.join(left)}.")
        return data

    def _lose(self, text: str, restriction: bool = False) -> None:
        self.losses.append(Loss(text, restriction))

    def _lose_others(self, model: BaseModel, said: tuple[str, ...], where: str = "") -> None:
        for key in changed_fields(model, said):
            self._lose(f'ADL has no place for the key "{where}{key}".', key not in HARMLESS)

    def _note(self, key: str, *kinds: type) -> Any:
        """What the reader kept as metadata goes back to its place."""
        return self.notes.pop(key) if type(self.notes.get(key)) in kinds else None

    def _kind(self) -> str:
        harness = self.spec.executor.harness
        complete = harness in REQUIRED and all(getattr(self.spec.executor, PLACES[key]) for key in REQUIRED[harness])
        if harness == "api" or harness in THEIR_HARNESS or complete or EXTENSION.fullmatch(harness):
            return THEIR_HARNESS.get(harness, harness)
        self._lose(f'ADL cannot run this agent on "{harness}", so it is written for "api".')
        return "api"

    def _harness(self) -> Data:
        executor, taken = self.spec.executor, TAKEN.get(self.kind, ())
        self._lose_others(executor, ("harness", "model", "auth", *(PLACES[key] for key in taken)), "executor.")
        kept = {key: getattr(executor, PLACES[key]) for key in taken}
        return _filled(type=self.kind, **self._model(), **kept, **self._tools())

    def _model(self) -> Data:
        model, auth = self.spec.executor.model, self.spec.executor.auth
        if model in (None, "local"):
            if model or self.kind == "api":
                self._lose(
                    "ADL cannot name this installation's model. Set harness.provider and harness.model.", bool(model)
                )
            return {}
        provider: str
        provider, model_id = maker_of(model)
        if model.startswith("ollama/") and not auth:
            provider, model_id = "ollama", model.removeprefix("ollama/")
        # A harness that serves several providers takes the provider as part of the model's name.
        is_bare = self.kind in ("claude-code", "codex") and provider in BARE_IDS
        data = (
            {"provider": provider, "model": model_id}
            if self.kind == "api"
            else {"model": model_id if is_bare else model}
        )
        if auth is None:
            return data
        if auth.type != "api_key":
            self._lose(f'ADL cannot name the provider "{auth.name or auth.profile}", so calls go to {provider}.', True)
            return data
        found = VARIABLE.fullmatch(auth.api_key or "")
        secret = found[1] if found else f"{provider.upper()}_API_KEY"
        if not found:
            self._lose(f"The model's key is not written. Put it in the variable {secret}.")
        if self.kind != "api":
            self.env[f"{provider.upper()}_API_KEY"] = f"${{{secret}}}"
            self.env |= _filled(**{f"{provider.upper()}_BASE_URL": auth.base_url})
            return data
        gateway = next((name for name, url in GATEWAYS.items() if url == auth.base_url and provider == "openai"), None)
        return data | _filled(provider=gateway, baseUrl=not gateway and auth.base_url, apiKeyEnv=secret)

    def _tools(self) -> Data:
        spec, os_env = self.spec, self.spec.os_env
        brings_tools = self.kind in WITH_WORKSPACE
        if spec.allowed_tools == [] and self.kind == "api":
            return {"disableTools": True}
        if spec.allowed_tools is not None:
            self._lose("ADL cannot say allowed_tools.", self.kind != "api" or bool(spec.tools_of(McpSpec)))
        if not brings_tools:
            if os_env:
                self._lose(
                    f'ADL\'s "{self.kind}" harness has no file or shell tools. One such as claude-sdk keeps them.'
                )
            return {}
        if os_env is None or not os_env.sandbox.allow_network or os_env.sandbox.egress_rules:
            self._lose(f"ADL cannot limit what {self.kind} and its commands reach on the network.", True)
        if os_env is None or os_env.locate(".") not in os_env.writable:
            self._lose(f"ADL cannot keep {self.kind} from changing any file in its working directory.", True)
        if os_env is None:
            return {"sandbox": "bubblewrap"}
        if os_env.cwd != ".":
            self._lose("ADL cannot say os_env.cwd.", True)
        if any(not os_env.contains(path) for _, path in os_env.paths()):
            self._lose("ADL cannot grant a path outside the working directory.")
        self._lose_others(os_env, ("cwd", "sandbox"), "os_env.")
        said = ("type", "read_paths", "write_paths", "write_files", "allow_network", "egress_rules", "env_passthrough")
        self._lose_others(os_env.sandbox, said, "os_env.sandbox.")
        self.env |= {name: f"${{{name}}}" for name in os_env.sandbox.env_passthrough}
        return {"sandbox": "none" if os_env.sandbox.type == "none" else "bubblewrap"}

    def _allowed(self) -> list[str]:
        names = self.spec.allowed_harnesses
        if names is None:
            return []
        # Only a CLI can be exchanged there, and only for another.
        listed = [THEIR_HARNESS[name] for name in names if name in THEIR_HARNESS] if self.kind in CLIS else []
        if len(listed) < len(names):
            self._lose("allowedHarnesses lists only CLI harnesses, and only for an agent that runs on one.", not listed)
        return list(dict.fromkeys(listed))

    def _implied(self) -> set[str]:
        """The sub-agents that the orchestration brings back by itself. The files that define them are kept."""
        if not self.spec.orchestration:
            return set()
        cast = Cast({"orchestration": self.spec.orchestration}, OwnFiles({}, Given(self.spec.files)))
        names = set(cast.gather())
        self.files |= cast.files.taken
        return names

    def _servers(self) -> Iterator[Data]:
        implied = self._implied()
        for name, tool in self.spec.tools.items():
            if name in implied:
                continue
            if not isinstance(tool, McpSpec):
                is_agent = tool.type in ("agent", "handoff")
                self._lose(f'ADL cannot define the {"sub-agent" if is_agent else "tool"} "{name}".')
                continue
            self._lose_others(tool, ("type", "url", "headers", "command", "args", "env", "sandbox"), f"tools.{name}.")
            if tool.command:
                self._lose(f'ADL has no sandbox of its own for the server "{name}".', True)
            named = (word.removeprefix("/agent/") for word in tool.command_line(self.spec.files))
            if any(word in self.spec.files for word in named) or "-m" in tool.args:
                self.files |= {
                    path: text for path, text in self.spec.files.items() if not path.endswith((".yaml", ".yml"))
                }
            safe, losses = without_keys(name, tool)
            self.losses += losses
            said = safe.model_dump(include={"url", "headers", "command", "args", "env"})
            yield _filled(name=name, type="http" if tool.url else "stdio", **said)

    def _skills(self) -> Iterator[Data]:
        files, folders = self.spec.files, dict(skill_folders(self.spec.files))
        found = skills_of(self.spec, files)
        for name in dict.fromkeys(self.spec.skills if isinstance(self.spec.skills, list) else found):
            if name not in found:
                yield {"name": name, "ref": name}
                continue
            self.files |= {path: text for path, text in files.items() if path.startswith(f"{folders[name]}/")}
            yield {"name": name, "path": f"./{folders[name]}"}

    def _approvals(self) -> Data:
        asked: list[str] = []
        spared: list[list[str]] = []
        for rule in rules_of(self.spec):
            if not _is_plain_question(rule):
                self._lose(f'ADL cannot say the policy "{rule.name}".', True)
                continue
            tools, but = _asks_about(rule)
            names = [self._their_tool(tool) for tool in tools or but]
            if tools is None:
                spared.append([name for each in names for name in each])
            elif all(names):
                asked += (name for each in names for name in each)
            else:
                spared.append([])
                self._lose(f'ADL has no name for a tool in the policy "{rule.name}", so it asks before every tool.')
        if not spared:
            return {"policy": "denylist", "tools": list(dict.fromkeys(asked))} if asked else {}
        if len(spared) == 1 and spared[0] and not asked:
            return {"policy": "allowlist", "tools": spared[0]}
        if all(spared):
            self._lose("ADL has one list of approvals, so it asks before every tool.")
        return {"policy": "default"}

    def _their_tool(self, name: str) -> list[str]:
        if name in self.spec.tools_of(McpSpec):
            return [f"mcp__{name}__*"]
        return ["*"] if name == "*" else [f"mcp__{name}"] if "__" in name else THEIR_TOOL.get(name, [])

    def _case(self, case: EvalCase) -> Data:
        for key in changed_fields(case, SAID_OF_A_CASE):
            # Without its stubs, a case really runs those tools.
            self._lose(f'ADL cannot say {key} in the eval "{case.name}".', key == "stubs")
        first = next((each for each in case.graded or case.expect if each.type in GRADERS), None)
        if lost := [each.type for each in case.graded if each is not first]:
            self._lose(f'The eval "{case.name}" loses these checks: {", ".join(lost)}.')
        usual = DEVCONTAINER_EVAL_SECONDS if self.kind == "devcontainer" else 120
        return _filled(
            **case.model_dump(include={"name", "description", "input", "messages", "tags", "disabled"}),
            expect=first and first.model_dump(exclude_none=True),
            timeout=case.timeout != usual and max(round(case.timeout), 1),
            workingDir=case.working_dir,
        )


def _is_plain_question(rule: Rule) -> bool:
    """Whether all that it does is to ask before tool calls, whatever the labels are."""
    policy, declared = rule.policy, rule.declared
    if declared.condition or declared.ask_timeout or declared.on not in (None, ["tool_call"]):
        return False
    if not isinstance(policy, FixedAction):
        return declared.handler.rpartition(".")[2] == "ask_on_os_tools"
    said = ("action", "reason", "on_phases", "on_tools", "except_tools", "ignore_case")
    only_calls = bool(declared.on) or policy.on_phases == ["tool_call"]
    return (
        policy.action == "ask" and only_calls and policy.acts_in("tool_call") and not any(changed_fields(policy, said))
    )


def _asks_about(rule: Rule) -> tuple[list[str] | None, list[str]]:
    """The tools, or None for all, and the exceptions."""
    if not isinstance(policy := rule.policy, FixedAction):
        return list(OS_TOOLS), []
    return policy.on_tools, policy.except_tools
