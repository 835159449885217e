"""The built-in harness. It writes each request straight from the log, so it keeps nothing."""

from runtime.models.calls import Reply, Request
from runtime.turn import Turn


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
        )

    def take(self, reply: Reply, rewritten: bool) -> None:
        """The model's reply to that request, once the policies have passed it."""
