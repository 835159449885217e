"""What every unmetered harness is asked, and what drives one."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from runtime.harnesses.outside.retelling import Retelling
from runtime.sandbox.grants import Mount, Place
from runtime.sandbox.temporary import make_private, temporary_folder
from runtime.tools.kit import Kit

HOME = Path("/home/harness")
TAIL = 600


@dataclass(frozen=True)
class Task:
    message: str
    """What the harness has not seen yet."""
    recap: str
    """The same after the conversation so far, for a harness that has lost its session."""
    session: str
    system: str
    model: str | None

    @property
    def opening(self) -> str:
        """The first message to a harness that takes no system prompt."""
        return f"<instructions>\n{self.system}\n</instructions>\n\n{self.recap}" if self.system else self.recap

    def body(self, folder: str | None) -> dict[str, str]:
        fields = {"sessionId": self.session, "systemPrompt": self.system, "model": self.model, "workingDir": folder}
        return {"message": self.message} | {key: value for key, value in fields.items() if value}


class Driver:
    """It serves one session of the log, and can start again after it has been closed."""

    def __init__(self, kit: Kit, key: str) -> None:
        self.kit, self.key = kit, key
        self.exits = AsyncExitStack()

    async def run(self, task: Task, told: Retelling) -> None:
        """Returns when the harness has ended its turn. Raises HarnessFailed with the rest of "The harness …"."""
        raise NotImplementedError

    async def close(self) -> None:
        await self.exits.aclose()

    def place(self, *borrowed: Mount) -> Place:
        """Its home lasts as long as the conversation. Without `os_env`, its workspace is an empty one."""
        host = self.kit.host
        make_private(home := host.results / f"home-{self.key}")
        place = replace(host.place, may_opt_out=False, borrowed=[Mount(home, HOME, writable=True), *borrowed])
        return place if self.kit.spec.os_env else replace(place, workspace=self.scratch(), seen_as=Place.seen_as)

    def scratch(self) -> Path:
        return self.exits.enter_context(temporary_folder(self.kit.host.place.temporary))

    def printed(self, output: str) -> str:
        tail = self.kit.host.masked(output).strip()[-TAIL:]
        return f" It printed: {tail}" if tail else ""
