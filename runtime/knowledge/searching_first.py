"""The built-in model does not think of searching, and once shown how, never stops. So one search is made for it."""

from runtime.events import ToolCall, ToolResult, new_call_id
from runtime.knowledge.citations import SEARCH
from runtime.knowledge.tool import LONGEST_QUERY
from runtime.models.catalog import LOCAL
from runtime.spec.tool_names import HAND_OFF
from runtime.transcript import Transcript
from runtime.turn import Turn


async def search_for_the_local_model(turn: Turn) -> None:
    transcript = turn.log.transcript
    if SEARCH not in turn.tools or turn.model.name != LOCAL:
        return
    query = transcript.message.text.strip()[:LONGEST_QUERY] if transcript.message else ""
    if query and _is_due(transcript):
        turn.log.append(ToolCall(id=new_call_id(), name=SEARCH, arguments={"query": query}))
    # Also a search that has waited for approval through a restart.
    if any(call.name == SEARCH for call in transcript.open_calls.values()):
        await turn.gate.run_open_calls()
    turn.tools = {name: tool for name, tool in turn.tools.items() if name != SEARCH}


def _is_due(transcript: Transcript) -> bool:
    """For a new message, for an agent that has just been handed one, and after a search that was cut short."""
    return not transcript.answered or any(
        not result.is_error if call.name == HAND_OFF else call.name == SEARCH and _was_cut_short(result)
        for call, result in transcript.last_results()
    )


def _was_cut_short(result: ToolResult) -> bool:
    return result.is_error and result.seconds is None and not result.refused
