"""Runs a turn on the harness that its agent names. All but `api` are imported when first used."""

from runtime.events import EndTurn
from runtime.harnesses import loop
from runtime.harnesses.api import Api
from runtime.harnesses.names import canonical
from runtime.harnesses.outside.kinds import is_outside
from runtime.harnesses.vendors import VENDORS
from runtime.knowledge.searching_first import search_for_the_local_model
from runtime.turn import Turn


async def run(turn: Turn) -> None:
    name = canonical(turn.spec.executor.harness)
    if name == "api":
        await search_for_the_local_model(turn)
        return await loop.run(turn, Api())
    if name in VENDORS:
        from runtime.harnesses import confined

        return await confined.run(VENDORS[name], turn)
    if is_outside(name):
        from runtime.harnesses.outside import run as outside

        return await outside.run(turn)
    raise EndTurn("failed", f'Greenroom cannot run the harness "{name}".')
