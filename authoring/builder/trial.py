"""The builder's trial of a draft: one real turn, paid for by the person, that can reach nothing outside."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from runtime import events
from runtime.agent import AgentRunner
from runtime.host import Host
from runtime.knowledge.citations import passages_in
from runtime.log import Log
from runtime.running import RunningTurn
from runtime.sandbox.grants import Place
from runtime.sandbox.temporary import temporary_folder
from runtime.spec.base import variables_in
from runtime.spec.schema import AgentSpec, ParamSpec, ParamValue
from runtime.spec.tool_specs import McpSpec
from runtime.tools.mcp.sign_ins import SignIns
from runtime.tools.tool import ToolFailed

TRIAL_SECONDS = 180
MOST_ITERATIONS = 8
SHOWN = 400
LONGEST_REPORT = 8000


async def try_out(spec: AgentSpec, message: str, builder_log: Log, host: Host) -> str:
    executor = spec.executor.model_copy(update={"max_iterations": min(MOST_ITERATIONS, spec.executor.max_iterations)})
    offline = {name: tool for name, tool in spec.tools.items() if not (isinstance(tool, McpSpec) and _needs_more(tool))}
    left_out = "".join(f"[The server {name} is left out of trials.]\n" for name in spec.tools.keys() - offline.keys())
    spec = spec.model_copy(update={"executor": executor, "tools": offline})

    async def pass_on(batch: list[events.Event]) -> None:
        for event in batch:
            if isinstance(event, events.Usage):
                builder_log.append(event.model_copy(update={"request_bytes": None, "session": ""}))
            elif isinstance(event, events.ApprovalRequested):
                log.answer(event.id, allow=False)

    log = Log(f"trial-{secrets.token_hex(8)}", store=pass_on)
    log.append(events.Started(params={name: _sample(param) for name, param in spec.params.items()}))
    log.append(events.Message(text=message))
    with temporary_folder(host.place.temporary) as folder:
        place = Place(
            Path(folder, "workspace"), hidden=host.place.hidden, temporary=host.place.temporary, most=host.place.most
        )
        agent = AgentRunner.of(spec)
        alone = replace(host, place=place, results=Path(folder), secrets={}, sign_ins=SignIns())
        running = RunningTurn(log, agent.run(log, alone))
        try:
            await asyncio.wait([running.ended], timeout=TRIAL_SECONDS)
        finally:
            running.stop()
            ended = await running.ended
            await agent.close()
    report = left_out + described(log.events)[-LONGEST_REPORT:]
    if ended.status != "done":
        raise ToolFailed(f"{report}\n[The trial ended as {ended.status}. {ended.reason}]".lstrip())
    return report or "[The agent said nothing.]"


def _needs_more(server: McpSpec) -> bool:
    """Whether it needs a network or a secret, and so could not start."""
    granted = server.sandbox and (server.sandbox.allow_network or server.sandbox.env_passthrough)
    return bool(server.url or granted or variables_in(*server.env.values()))


def _sample(param: ParamSpec) -> ParamValue:
    samples: dict[str, ParamValue] = {"string": "example", "boolean": False}
    return samples.get(param.type, 1) if param.default is None else param.default


def described(happened: Sequence[events.Event]) -> str:
    return "".join(map(_described, happened)).strip()


def _described(event: events.Event) -> str:
    match event:
        case events.HandedOver():
            return f"[{event.agent} took over.]\n"
        case events.Text():
            return event.text
        case events.ToolCall():
            return f"\n[It called {event.name} with {str(event.arguments)[:SHOWN]}]\n"
        case events.ApprovalRequested():
            return "[It asked for approval, as its policy says.]\n"
        case events.ToolResult() if passages := list(passages_in(event.output)):
            # The start of a search's result is only advice to the model.
            found = "; ".join(f"{each.id} in {each.label}" for each in passages)
            return f"[Found {found[:SHOWN]}. The first says: {passages[0].text[:SHOWN]}]\n"
        case events.ToolResult():
            return f"[{'Failed' if event.is_error else 'Result'}: {event.output[:SHOWN]}]\n"
    return ""
