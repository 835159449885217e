"""How the builder finds out what there is, so that it need not guess."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import get_args

from authoring.builder.draft import Draft
from runtime.events import Context, Message, ToolCall
from runtime.harnesses.choices import choice_of, names_here
from runtime.harnesses.fit import apis_of
from runtime.harnesses.vendors import VENDORS
from runtime.host import Host
from runtime.log import Log
from runtime.policies.builtins import rules_from
from runtime.spec.executor import Executor, Tier
from runtime.spec.powers import cap_of
from runtime.spec.problems import did_you_mean
from runtime.spec.reference import field_rows, policy_rows
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import McpSpec
from runtime.tools.tool import TEXT, Tool, arguments_schema

TOPICS = ("models", "harnesses", "policies", "secrets", "agents", "mcp_servers")
LONGEST_DESCRIPTION = 200


@cache
def well_known() -> str:
    return Path(__file__).with_name("servers.yaml").read_text("utf-8")


class Lookout:
    def __init__(self, draft: Draft, host: Host) -> None:
        self.draft, self.host = draft, host

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "look_up",
                "Get the full reference for top-level fields, such as tools or evals, and for built-in policies.",
                arguments_schema({"names": {"type": "array", "items": TEXT, "maxItems": 10}}),
                _look_up,
            ),
            Tool(
                "look_around",
                "See what this installation has. mcp_servers is a catalogue of well-known ones.",
                arguments_schema({"topics": {"type": "array", "items": {"enum": list(TOPICS)}, "maxItems": 6}}),
                self._look_around,
            ),
            Tool(
                "list_server_tools",
                "Connect to an MCP server that the draft has under tools, and list its real tools and their arguments.",
                arguments_schema({"name": TEXT}),
                self._list_server_tools,
            ),
        ]

    async def _look_around(self, call: ToolCall) -> str:
        return "\n\n".join([f"{topic}:\n{await self._about(topic)}" for topic in call.arguments["topics"]])

    async def _about(self, topic: str) -> str:
        settings = self.host.settings()
        match topic:
            case "models":
                return "\n".join(self._models())
            case "harnesses":
                return "\n".join(self._harnesses())
            case "policies":
                rules = rules_from(settings.policies)
                promises = [f"- {promise}" for rule in rules for promise in (*cap_of(rule), *rule.promises())]
                flags = [name for name, on in settings.feature_flags.items() if on]
                return "\n".join(
                    [
                        *(["On every agent, set by an admin:", *promises] if promises else []),
                        f"Feature flags that are on: {', '.join(flags) or 'none'}.",
                        f"web_search is {'set up' if settings.search else 'not set up'}.",
                        "Built-in policies:",
                        *(f"- {name}:{row.split('|')[-2].rstrip()}" for name, row in policy_rows().items()),
                    ]
                )
            case "secrets":
                return ", ".join(await self.draft.secret_names()) or "The person has stored none."
            case "agents":
                return "\n".join(await self.draft.other_agents()) or "There are no others."
        return well_known()

    def _models(self) -> Iterator[str]:
        catalog, settings = self.host.catalog, self.host.settings()
        yield from (f"model_tier {tier}: {settings.tiers.get(tier) or catalog.default}" for tier in get_args(Tier))
        yield f"Providers, for executor.model as PROVIDER/ID: {', '.join(catalog.providers)}."
        yield f"Named providers, for executor.auth: {', '.join(settings.providers) or 'none'}."
        if settings.allowed_models:
            yield f"Only these are allowed: {', '.join(settings.allowed_models)}."

    def _harnesses(self) -> Iterator[str]:
        yield "For executor.harness. The default is api. Unless it says so here, tools and limits are the same on each."
        for name in names_here(self.host.settings()):
            choice = choice_of(name, Executor(), self.host.catalog, self.host.settings(), self.host.harnesses)
            apis = f" It needs a model with {apis_of(VENDORS[name])}." if name in VENDORS else ""
            apis += "" if choice.metered else " It has its own tools, and no budget or tool policy reaches inside."
            state = choice.missing or choice.model_lack or "Ready."
            yield f"- {name} ({choice.title}): {state}{apis} With no model named it takes {choice.model}."

    async def _list_server_tools(self, call: ToolCall) -> str:
        tools = await self.draft.server_tools(call.arguments["name"])
        return "\n".join(map(_described, tools)) or "The server has no tools."


def unknown_servers(before: AgentSpec | None, after: AgentSpec, log: Log) -> Iterator[str]:
    """A word to the person about each new server that neither they nor the catalogue named."""
    said = [event.text for event in log.events if isinstance(event, Message | Context)]
    known = "\n".join([*said, well_known(), *_addresses(before)])
    for address in _addresses(after):
        if address.rstrip("/") not in known and address not in after.files:
            yield f"The builder chose the MCP server {address} by itself. Check that it is real."


def _addresses(spec: AgentSpec | None) -> Iterator[str]:
    """For a local server, the package or script that it runs."""
    for server in (s for _, member in (spec.family() if spec else ()) for s in member.tools_of(McpSpec).values()):
        yield server.url or next((word for word in server.args if not word.startswith("-")), server.command or "")


async def _look_up(call: ToolCall) -> str:
    entries = {name: "\n".join(rows) for name, rows in field_rows().items()} | policy_rows()
    entries |= dict.fromkeys(
        ("orchestration", "workflow"), files("runtime.workflows").joinpath("guide.md").read_text("utf-8")
    )
    return "\n".join(
        entries.get(name) or f'"{name}" is unknown. {did_you_mean(name, entries)}' for name in call.arguments["names"]
    )


def _described(tool: Tool) -> str:
    properties = tool.wire_schema.get("properties", {})
    arguments = {
        name: each.get("type", "any") if isinstance(each, dict) else "any" for name, each in properties.items()
    }
    effect = "read-only" if tool.outside == "reads" else "may change things"
    description = " ".join(tool.description.split())[:LONGEST_DESCRIPTION]
    return f"{tool.names[0]} {json.dumps(arguments)} ({effect}): {description}"
