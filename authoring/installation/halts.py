"""An admin's stop on one agent, or on all."""

from uuid import UUID


def refuse_if_halted(agent_id: UUID) -> None:
    """Called on the event loop before every turn."""
