"""One turn on a harness that calls its own model and runs its own tools."""

from runtime.events import EndTurn
from runtime.harnesses.outside.lacks import lacks
from runtime.models.model import Model
from runtime.models.prices import FREE
from runtime.models.provider import Provider
from runtime.turn import Turn


def no_model(harness: str) -> Model:
    """Takes the place of a turn's model, and refuses every call."""
    return Model(harness, harness, Provider("openai", "", ""), FREE, 0, lambda: f'"{harness}" calls its own model.')


async def run(turn: Turn) -> None:
    reasons = [finding.message for finding in lacks(turn.spec, turn.host.settings(), turn.host.harnesses)]
    raise EndTurn("failed", " ".join(["This agent cannot run yet.", *reasons]))
