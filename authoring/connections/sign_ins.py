from uuid import UUID

from runtime.sign_ins import SignIns


def sign_ins_of(person_id: int, agent_id: UUID) -> SignIns:
    return SignIns()
