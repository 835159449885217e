from dataclasses import dataclass
from uuid import UUID

from runtime.network import Reach
from runtime.tools.mcp.sign_ins import SignIn, SignIns


@dataclass(frozen=True)
class StoredSignIns(SignIns):
    person_id: int
    agent_id: UUID

    def at(self, name: str, url: str, reach: Reach) -> SignIn:
        from authoring.connections.oauth import StoredSignIn

        return StoredSignIn(self.person_id, self.agent_id, name, url, reach)
