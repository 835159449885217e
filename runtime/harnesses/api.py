"""The built-in harness: ask the model, run the tools that it calls, and repeat until it calls none."""

import re
from collections.abc import Callable

from runtime.events import EndTurn, Notice, Reasoning, new_call_id
from runtime.models.calls import Request
from runtime.turn import Turn

PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


async def run(turn: Turn, between_rounds: Callable[[], None] = lambda: None) -> None:
    log, executor = turn.log, turn.spec.executor
    request = Request(
        system=turn.spec.system_prompt,
        transcript=log.transcript,
        tools=list(turn.gate.tools.values()),
        max_output_tokens=executor.max_output_tokens,
    )
    if log.transcript.open_calls:
        await turn.gate.run_open_calls()
    for _ in range(executor.max_iterations):
        reply = await turn.meter.call(request, on_text=log.say)
        if not reply.calls:
            if not reply.began and log.transcript.history[-1].role == "user":
                log.append(Notice(text="The model sent an empty reply. Try again, or reword the message."))
            return
        for block in reply.reasoning:
            log.append(Reasoning(block=block))
        for call in reply.calls:
            # Some servers number every reply's calls from one, or give them no id.
            if call.id in log.transcript.call_ids or not PORTABLE_ID.fullmatch(call.id):
                call.id = new_call_id()
            log.append(call)
        await turn.gate.run_open_calls()
        between_rounds()
    raise EndTurn(
        "failed",
        f"The agent called the model {executor.max_iterations:,} times without finishing. "
        "Ask it to continue, or raise executor.max_iterations.",
    )
