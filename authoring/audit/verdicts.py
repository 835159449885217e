"""The policies' verdicts, as entries of the audit trail."""

from dataclasses import dataclass
from uuid import UUID

from authoring.audit.trail import record
from authoring.storage.database import in_database
from runtime.policies.witness import Ruling, Witness

LONGEST_NAME = 100
SUBJECTS = {"request": "a message", "response": "a reply", "tool_call": "a call of", "tool_result": "a result of"}
SENTENCES = {
    "denied": "was denied {subject}",
    "asked": "was asked about {subject}",
    "allowed": "allowed {subject}",
    "declined": "declined {subject}",
    "expired": "did not answer in time about {subject}",
}


@dataclass(frozen=True)
class Recorder(Witness):
    person_id: int
    agent_id: UUID

    async def saw(self, ruling: Ruling) -> None:
        await in_database(record, self.person_id, "policy", in_words(ruling), self.agent_id)


def in_words(ruling: Ruling) -> str:
    subject = f"{SUBJECTS[ruling.phase]} {(ruling.tool or '')[:LONGEST_NAME]}".strip()
    details = [f'policy "{name[:LONGEST_NAME]}"' for name in dict.fromkeys(ruling.policies)]
    details += [f"question {ruling.question[:8]}"] if ruling.question else []
    text = f"{SENTENCES[ruling.outcome].format(subject=subject)} ({', '.join(details)})"
    # A file chooses these names, and a database may refuse a NUL or half a character.
    return "".join(char if char.isprintable() else "?" for char in text)
