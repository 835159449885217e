"""One turn of the builder."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from authoring.builder.documents import document_tools
from authoring.builder.draft import Draft
from authoring.builder.guided import Guide
from authoring.builder.looking import Lookout
from authoring.builder.proving import Prover
from authoring.builder.tools import DraftTools
from runtime.events import DraftSaved, EndTurn, Notice, ToolCall
from runtime.formats.disk import read_path
from runtime.harnesses import loop
from runtime.harnesses.api import Api
from runtime.host import Host
from runtime.log import Log
from runtime.spec.reference import outline
from runtime.spec.schema import AgentSpec
from runtime.tools.kit import Kit
from runtime.tools.results import offer_reading_on
from runtime.turn import Turn


@cache
def builder_spec() -> AgentSpec:
    spec = read_path(Path(__file__).with_name("agent.yaml"))[0].runnable()
    return spec.model_copy(update={"prompt": f"{spec.prompt}\nThe top-level fields\n{outline()}"})


async def build(draft: Draft, log: Log, host: Host) -> None:
    spec, writer = builder_spec(), DraftTools(draft, log, host.place.may_opt_out)
    guide = Guide(writer) if host.catalog.small_default else None
    rules = [*writer.rules(), *(guide.rules() if guide else ())]
    turn = Turn(spec.name, Kit(spec, spec.files, host), log, await host.catalog.model(None), extra_rules=rules)
    turn.offer((guide or writer).tools())
    turn.offer([*Prover(draft, log, replace(host, limits=turn.limits)).tools(), *Lookout(draft, host).tools()])
    turn.offer(document_tools((await draft.load()).documents, turn))
    if log.transcript.has_cut_results:
        offer_reading_on(turn)
    await log.flush()
    await turn.gate.admit()
    try:
        await (guide.run(turn) if guide else loop.run(turn, Api(), between_rounds=writer.end_round))
    except EndTurn:
        await _report_evals(draft, log)
        raise
    if writer.failed_writes and not guide:
        log.append(Notice(text="The builder's last change had errors and was not saved."))
    await _report_evals(draft, log)


async def _report_evals(draft: Draft, log: Log) -> None:
    """The last word on the evals comes from the stored results, whatever the model has said."""
    turn = log.events[log.transcript.message.seq if log.transcript.message else 0 :]
    if any(isinstance(e, DraftSaved) or (isinstance(e, ToolCall) and e.name == "run_evals") for e in turn):
        saved = await draft.load()
        if (spec := (await draft.read(saved.source)).spec) and spec.evals:
            log.append(await draft.eval_state(saved))
