"""The everyday choices about an agent, read from its spec and written back into its text with the comments kept."""

import fnmatch
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import LiteralScalarString

from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostBudget
from runtime.policies.safety import AskOnOsTools
from runtime.spec.editing.yaml_splices import data_of, with_value
from runtime.spec.editing.yaml_writing import CannotRewrite as CannotRewrite
from runtime.spec.editing.yaml_writing import Rewrite, dump, editor_for
from runtime.spec.os_env import OS_TOOLS, READ_TOOLS, SHELL, WRITE_TOOLS
from runtime.spec.problems import Location
from runtime.spec.schema import AgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_names import READ_ON, SKILL_TOOLS, TIMER_TOOLS, known_tools


@dataclass(frozen=True)
class Choices:
    name: str
    description: str = ""
    prompt: str = ""
    read: bool = False
    write_paths: tuple[str, ...] = ()
    write_files: tuple[str, ...] = ()
    shell: bool = False
    network: bool = False
    ask_first: bool = False
    max_cost_usd: float | None = None
    rules: tuple[str, ...] = ()
    web_fetch: bool = False
    web_search: bool = False
    timers: bool = False
    model_tier: str = "standard"

    @property
    def has_tools(self) -> bool:
        return self.read or self.shell or self.writes

    @property
    def writes(self) -> bool:
        return bool(self.write_paths or self.write_files)


def choices_of(spec: AgentSpec) -> Choices:
    tools, rules = set(spec.os_tool_names), rules_of(spec)
    sandbox = spec.os_env.sandbox if spec.os_env else None
    caps = _caps(spec).values()
    return Choices(
        name=spec.name,
        description=spec.description.strip(),
        prompt=spec.base_prompt.strip(),
        read=bool(tools & set(READ_TOOLS)),
        write_paths=() if not sandbox else (".",) if sandbox.type == "none" else tuple(sandbox.write_paths),
        write_files=tuple(sandbox.write_files if sandbox else ()),
        shell=SHELL in tools,
        network=bool(sandbox and sandbox.allow_network),
        ask_first=any(isinstance(rule.policy, AskOnOsTools) and rule.applies_in("tool_call") for rule in rules),
        max_cost_usd=min((cap for cap in caps if cap is not None), default=None),
        rules=tuple(_one_line(rule.rule) for rule in spec.rules),
        web_fetch="web_fetch" in spec.tools and spec.allows("web_fetch"),
        web_search="web_search" in spec.tools and spec.allows("web_search"),
        timers=spec.timers and spec.allows(*TIMER_TOOLS),
        model_tier=spec.executor.model_tier,
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _caps(spec: AgentSpec) -> dict[str, float | None]:
    """The budgets that cover every model."""
    budgets = {rule.name: rule.policy for rule in rules_of(spec) if isinstance(rule.policy, CostBudget)}
    return {name: budget.max_cost_usd for name, budget in budgets.items() if not budget.expensive_models}


def new_file(name: str, description: str, prompt: str) -> str:
    fields = {"name": name, "description": description, "prompt": _block(prompt)}
    return dump(editor_for(""), {key: value for key, value in fields.items() if value})


def rewrite(source: str, spec: AgentSpec, wanted: Choices) -> str:
    """Change only the settings in which `wanted` differs from the file."""
    now = choices_of(spec)
    if wanted == now:
        return source
    try:
        file = Rewrite(source)
        data = file.data
    except (YAMLError, ValueError) as error:
        raise CannotRewrite("This file's layout cannot be kept. Make the change on the YAML tab.") from error
    if wanted.name != now.name:
        data["name"] = wanted.name
    if wanted.description != now.description:
        data.insert(list(data).index("name") + 1, "description", wanted.description)
    if wanted.prompt != now.prompt:
        data[key := "instructions" if spec.instructions else "prompt"] = _block(wanted.prompt)
        if not wanted.prompt:
            del data[key]
    if wanted.rules != now.rules:
        _set_rules(data, spec, wanted.rules)
    if wanted.model_tier != now.model_tier:
        if spec.executor.model:
            raise CannotRewrite(f"The file names the model {spec.executor.model}. Remove that on the YAML tab first.")
        data.setdefault("executor", CommentedMap())["model_tier"] = wanted.model_tier
    _set_tools(data, spec, now, wanted)
    _set_extras(data, now, wanted)
    _set_policies(data, spec, now, wanted)
    return file.text()


def add_server(source: str, name: str, server: dict[str, object]) -> str:
    """A file that lists its allowed tools must list the server too. One that names some of its tools keeps to those."""
    data = data_of(source)
    tools = data.get("tools") or {}
    if name in tools:
        raise CannotRewrite(f'It has a tool called "{name}" already. Choose another name.')
    allowed = [] if data.get("tools") == [] else data.get("allowed_tools")
    chosen = [each for each in allowed or () if each.startswith(f"{name}__")]
    if any(set(each) & set("*?[") for each in chosen):
        return with_value(source, "tools", tools | {name: server})
    # The choice moves to the server's own list, which the card shows.
    kept = {"tools": [each.removeprefix(f"{name}__") for each in chosen]} if chosen else {}
    source = with_value(source, "tools", tools | {name: server | kept})
    # `allowed_tools` also bounds sub-agents, which may have a server of this name with more tools.
    has_children = any(isinstance(each, dict) and each.get("type") in ("agent", "handoff") for each in tools.values())
    if allowed is None or (chosen and has_children):
        return source
    return with_value(source, "allowed_tools", [*(each for each in allowed if each not in chosen), name])


def grant_network(source: str, server: Location) -> str:
    """Allow the network in one MCP server's own sandbox."""
    try:
        file = Rewrite(source)
        node = file.data
        for key in server:
            node = node[key]
        sandbox = node.get("sandbox") or CommentedMap()
    except (YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CannotRewrite("This server is not written out here. Give it the network where it is.") from error
    if node.anchor.value or node.merge or sandbox.anchor.value:
        raise CannotRewrite("Other parts of the file share these lines. Make the change on the YAML tab.")
    sandbox["allow_network"] = True
    if not node.get("sandbox"):
        # At the end it would land below a comment that belongs to whatever follows.
        node.pop("sandbox", None)
        node.insert(1, "sandbox", sandbox)
    return file.text()


def _set_tools(data: Any, spec: AgentSpec, now: Choices, wanted: Choices) -> None:
    tools = set(spec.os_tool_names)
    for group, was, wish in (
        (READ_TOOLS, now.read, wanted.read),
        (WRITE_TOOLS, now.writes, wanted.writes),
        ((SHELL,), now.shell, wanted.shell),
    ):
        if wish != was:
            tools = tools | set(group) if wish else tools - set(group)
    if tools != set(spec.os_tool_names):
        if data.get("tools") == []:
            del data["tools"]
        others = _other_tools(spec)
        if not tools and not (spec.tools or spec.terminals) and not others:
            data.pop("os_env", None)
            data.pop("allowed_tools", None)
            return
        _sandbox(data).setdefault("allow_network", False)
        data["allowed_tools"] = _flow([*(name for name in OS_TOOLS if name in tools), *others])
    if wanted.write_paths != now.write_paths:
        _sandbox(data).pop("type", None)
        _sandbox(data)["write_paths"] = _flow(wanted.write_paths)
    if wanted.write_files != now.write_files:
        _sandbox(data)["write_files"] = _flow(wanted.write_files)
    if wanted.network != now.network and (tools or data.get("os_env")):
        _sandbox(data)["allow_network"] = wanted.network


def _other_tools(spec: AgentSpec) -> list[str]:
    """What `allowed_tools` must go on allowing when it is rewritten for the file and shell tools."""
    if spec.allowed_tools is not None and not any(pattern in ("*", "sys_*") for pattern in spec.allowed_tools):
        return [pattern for pattern in spec.allowed_tools if not fnmatch.filter(OS_TOOLS, pattern)]
    unused = {*OS_TOOLS, READ_ON, *(() if skills_of(spec, spec.files) else SKILL_TOOLS)}
    return [name for name in dict.fromkeys(known_tools(spec)) if name not in unused and spec.allows(name)]


def _set_extras(data: Any, now: Choices, wanted: Choices) -> None:
    """The web tools and timers, which `allowed_tools` must name if the file has that list."""
    for name, tools in (("web_fetch", ["web_fetch"]), ("web_search", ["web_search"]), ("timers", TIMER_TOOLS)):
        if (wish := getattr(wanted, name)) == getattr(now, name):
            continue
        if data.get("tools") == []:
            data["tools"], data["allowed_tools"] = CommentedMap(), []
        if name == "timers":
            data["timers"] = wish
        elif wish:
            data.setdefault("tools", CommentedMap()).setdefault(name, {"type": "builtin"})
        else:
            del data["tools"][name]
        if "allowed_tools" in data:
            kept = [entry for entry in data["allowed_tools"] if entry not in tools]
            data["allowed_tools"] = _flow([*kept, *(tools if wish else ())])


def _set_rules(data: Any, spec: AgentSpec, wanted: Sequence[str]) -> None:
    """A rule that is still there keeps its id, its category and its comments."""
    if isinstance(data.get("rules"), str):
        raise CannotRewrite(f"The rules are in {data['rules']}. Change them there.")
    existing = {_one_line(rule.rule): written for rule, written in zip(spec.rules, data.get("rules", ()), strict=True)}
    taken = {rule.id for rule in spec.rules}
    ids = (f"R{number}" for number in itertools.count(1) if f"R{number}" not in taken)
    data["rules"] = [existing.get(text) or {"id": next(ids), "rule": text} for text in dict.fromkeys(wanted)]


def _set_policies(data: Any, spec: AgentSpec, now: Choices, wanted: Choices) -> None:
    rules = rules_of(spec)
    if wanted.ask_first and not now.ask_first:
        _add_policy(data, "ask_first", {"handler": "ask_on_os_tools"})
    for rule in rules:
        if isinstance(rule.policy, AskOnOsTools) and now.ask_first and not wanted.ask_first:
            del data["policies"][rule.name]
    if wanted.max_cost_usd != now.max_cost_usd:
        budgets = list(_caps(spec))
        if not budgets:
            _add_policy(data, "budget", {"handler": "cost_budget", "factory_params": {}})
        for name in budgets or list(data["policies"])[-1:]:
            declared = data["policies"][name]
            parameters = (
                declared["factory_params"] if "factory_params" in declared else declared["function"]["arguments"]
            )
            if wanted.max_cost_usd is None:
                parameters.pop("max_cost_usd", None)
            else:
                parameters["max_cost_usd"] = wanted.max_cost_usd
            if not parameters.keys() & {"max_cost_usd", "ask_thresholds_usd"}:
                del data["policies"][name]
    if rules and not data["policies"]:
        del data["policies"]


def _add_policy(data: Any, name: str, policy: dict[str, Any]) -> None:
    policies = data.setdefault("policies", CommentedMap())
    while name in policies:
        name += "_"
    policies[name] = {"type": "function", **policy}


def _sandbox(data: Any) -> Any:
    if not data.get("os_env"):
        data["os_env"] = CommentedMap(type="caller_process")
    return data["os_env"].setdefault("sandbox", CommentedMap())


def _flow(items: Sequence[str]) -> CommentedSeq:
    sequence = CommentedSeq(items)
    sequence.fa.set_flow_style()
    return sequence


def _block(text: str) -> Any:
    return LiteralScalarString(text.strip() + "\n")
