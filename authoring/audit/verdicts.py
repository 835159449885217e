from uuid import UUID

from runtime.witness import Witness


def witness_for(person_id: int, agent_id: UUID) -> Witness:
    return Witness()
