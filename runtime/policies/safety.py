"""Built-in policies that limit tool calls."""

from pydantic import Field

from runtime.policies.verdict import ALLOW, Check, Policy, Verdict
from runtime.spec.os_env import OS_TOOLS


class AskOnOsTools(Policy):
    """Asks the person before every file or shell tool, reads included."""

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.call.name in OS_TOOLS:
            return Verdict("ask", "This agent asks before it uses a file or runs a command.")
        return ALLOW

    def promises(self) -> list[str]:
        return ["Asks you before it uses a file or runs a command"]


class MaxToolCallsPerSession(Policy):
    """Denies tool calls once the conversation has made this many."""

    limit: int = Field(100, ge=0)

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.owner.log.transcript.calls_before(check.call) >= self.limit:
            return Verdict("deny", f"All {self.limit:,} tool calls of this conversation are used or waiting to run.")
        return ALLOW

    def promises(self) -> list[str]:
        return [f"Makes at most {self.limit:,} tool calls in a conversation"]
