"""The built-in model does not think of searching, and once shown how, never stops. So one search is made for it."""

from runtime.events import ToolCall, new_call_id
from runtime.knowledge.citations import SEARCH
from runtime.knowledge.tool import LONGEST_QUERY
from runtime.models.catalog import LOCAL
from runtime.turn import Turn


async def search_for_the_local_model(turn: Turn) -> None:
    transcript = turn.log.transcript
    if SEARCH not in turn.tools or turn.model.name != LOCAL:
        return
    query = transcript.message.text.strip()[:LONGEST_QUERY] if transcript.message else ""
    if query and not transcript.answered:
        turn.log.append(ToolCall(id=new_call_id(), name=SEARCH, arguments={"query": query}))
    # Also a search that has waited for approval through a restart.
    if any(call.name == SEARCH for call in transcript.open_calls.values()):
        await turn.gate.run_open_calls()
    turn.tools = {name: tool for name, tool in turn.tools.items() if name != SEARCH}
