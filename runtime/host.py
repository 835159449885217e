from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runtime.knowledge.store import DocumentStore
from runtime.ledger import Ledger, Limit
from runtime.models.catalog import Catalog
from runtime.policies.witness import Witness
from runtime.sandbox.grants import Place
from runtime.server_settings import ServerSettings
from runtime.text.masking import mask
from runtime.text.storable import storable
from runtime.tools.mcp.sign_ins import SignIns
from runtime.tools.tool import Tool


@dataclass(frozen=True)
class Host:
    """What whoever runs an agent supplies."""

    catalog: Catalog
    ledger: Ledger
    place: Place
    results: Path
    """A folder for the whole text of results that were cut."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The values of `${NAME}`: only those that the agent names."""
    settings: Callable[[], ServerSettings] = ServerSettings
    """Asked afresh for each verdict, so that a new server policy reaches turns that have begun."""
    limits: Callable[[], Sequence[Limit]] = list
    """Those of another turn, for which this one runs."""
    sign_ins: SignIns = field(default_factory=SignIns)
    witness: Witness = field(default_factory=Witness)
    stand_in: Callable[[Tool], Tool] = lambda tool: tool
    """Gets every tool, even one that `allowed_tools` drops, so that an eval can take over its run."""
    harnesses: Path | None = None
    """The folder in which vendors' harnesses are installed."""
    documents: DocumentStore | None = None
    """Holds the bytes that the agent's pointers name."""

    def masked(self, text: str) -> str:
        """Text from a tool, with every secret replaced by its name and fit to be stored."""
        return storable(mask(text, self.secrets) if self.secrets else text)
