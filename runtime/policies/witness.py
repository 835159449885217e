"""What an audit is told of the policies' verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from runtime.spec.policy_spec import Phase

RulingKind = Literal["denied", "asked", "allowed", "declined", "expired"]


@dataclass(frozen=True)
class Ruling:
    """Names only. A policy's reason is left out, because it can quote what was judged."""

    outcome: RulingKind
    policies: Sequence[str]
    phase: Phase
    tool: str | None
    question: str = ""
    """The approval's id, which ties an answer to its question even when a restart came between them."""
    broken: bool = False
    """The policy denied because it could not reach a verdict."""


class Witness:
    """Is told of every deny, ask and answer, and never of a plain allow. This one keeps nothing."""

    async def saw(self, ruling: Ruling) -> None:
        pass
