from runtime.sandbox.sandbox import probe


class SandboxHealth:
    """What the last probe found, for the banner. A tool call finds out for itself."""

    fault: str | None = None

    async def check(self) -> None:
        self.fault = await probe()


sandbox_health = SandboxHealth()
