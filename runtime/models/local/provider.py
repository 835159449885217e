"""The built-in model as a provider. Its server starts with the first call and ends with the provider."""

import asyncio
import re
import secrets
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path

from runtime.events import EndTurn
from runtime.models.local.install import missing_packages
from runtime.models.provider import Provider

CONTEXT_TOKENS = 4096
MARKER = re.compile(rb"<\|(?=\w+\|>)")


class LocalProvider(Provider):
    follows_proxy_settings = False

    def __init__(self, path: Path) -> None:
        super().__init__("openai", "", secrets.token_hex(16), free=True, window=CONTEXT_TOKENS, takes_images=False)
        self.path = path
        self._process: subprocess.Popen[str] | None = None

    def lacks(self) -> str | None:
        absent = "The local model is not downloaded yet. An admin can get it on the Models page."
        return missing_packages() if self.path.is_file() else absent

    async def close(self) -> None:
        await super().close()
        if self._process:
            await asyncio.to_thread(self._process.communicate)
            self._process = None

    @property
    def _ready(self) -> bool:
        return super()._ready and self._process is not None and self._process.poll() is None

    def _as_sent(self, body: bytes) -> bytes:
        """llama.cpp obeys a marker such as `<|im_end|>` even in a document, which could then speak as the system."""
        return MARKER.sub(b"<| ", body)

    def _connect(self) -> None:
        if advice := self.lacks():
            raise EndTurn("failed", advice)
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            command = [sys.executable, "-P", "-m", "runtime.models.local.server", str(self.path), str(CONTEXT_TOKENS)]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, text=True, process_group=0)
            assert process.stdin and process.stdout
            # Any change to the models replaces the provider, and the old server would keep its model in memory.
            weakref.finalize(self, process.stdin.close)
            print(self.api_key, file=process.stdin, flush=True)
            address = next((line.strip() for line in process.stdout if line.startswith("http://")), None)
            if address is None:
                process.communicate()
                errors.seek(0)
                raise EndTurn("failed", f"The local model did not load: {errors.read().strip()[-300:]}")
            self.base_url = f"{address}/v1"
            super()._connect()
            self._process = process
