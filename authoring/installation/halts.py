"""An admin's stop on one agent, or on all."""

from uuid import UUID

from authoring.installation.server_settings import settings_on_loop
from runtime.events import EndTurn

EVERYTHING = "everything"
ALL_STOPPED = "An admin has stopped all agents. Nothing runs until an admin lifts the stop."
AGENT_STOPPED = "An admin has stopped this agent. It does not run until an admin lifts the stop."


def refuse_if_halted(agent_id: UUID) -> None:
    """Called on the event loop before every turn."""
    halts = settings_on_loop().halts
    if EVERYTHING in halts:
        raise EndTurn("denied", ALL_STOPPED)
    if str(agent_id) in halts:
        raise EndTurn("denied", AGENT_STOPPED)
