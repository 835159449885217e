"""The built-in harness. It writes each request straight from the log, so it keeps nothing."""

from runtime.models.calls import Reply, Request
from runtime.turn import Turn


def sees_images(turn: Turn) -> bool:
    return turn.model.provider.takes_images and turn.model.name not in turn.log.transcript.tree.without_sight


class Api:
    async def request(self, turn: Turn) -> Request:
        executor = turn.spec.executor
        return Request(
            system=turn.system,
            transcript=turn.log.transcript,
            tools=list(turn.tools.values()),
            max_output_tokens=executor.max_output_tokens,
            temperature=executor.temperature,
            effort=executor.reasoning_effort,
            takes_images=sees_images(turn),
        )

    def take(self, reply: Reply, rewritten: bool) -> None:
        """The model's reply to that request, once the policies have passed it."""
