"""One turn of the builder."""

from functools import cache
from pathlib import Path

from authoring.builder.draft import Draft
from authoring.builder.guided import Guide
from authoring.builder.tools import DraftTools
from runtime.events import Notice
from runtime.harnesses import api
from runtime.log import Log
from runtime.run import Host
from runtime.spec.folder import read_path
from runtime.spec.reference import reference
from runtime.spec.schema import AgentSpec
from runtime.turn import Turn


@cache
def builder_spec() -> AgentSpec:
    spec = read_path(Path(__file__).with_name("agent.yaml")).runnable()
    return spec.model_copy(update={"prompt": f"{spec.prompt}\nReference\n{reference()}"})


async def build(draft: Draft, log: Log, host: Host) -> None:
    model = await host.catalog.model(None)
    writer = DraftTools(draft, log, host)
    if host.catalog.small_default:
        guide = Guide(writer)
        return await Turn(builder_spec(), log, model, host.ledger, guide.tools(), guide.rules()).run(guide.run)
    turn = Turn(builder_spec(), log, model, host.ledger, writer.tools())
    await turn.run(lambda turn: api.run(turn, between_rounds=writer.end_round))
    if writer.failed_writes:
        log.append(Notice(text="The builder's last change had errors and was not saved."))
    return None
