"""What several harnesses are told alike."""

from runtime.harnesses.vendor import GATEWAY, Lines
from runtime.models.catalog import SUGGESTED

PATIENCE_SECONDS = 86_400
"""For a model or a tool. Greenroom decides when a wait has been too long."""
NO_LIMIT = 100_000_000
"""For the size of a history or a result. Greenroom compacts and cuts them itself."""
CLAUDE, GPT = (f"{maker}/{SUGGESTED[maker]}" for maker in ("anthropic", "openai"))
GATEWAY_V1 = f"{GATEWAY}/v1"

OUR_SCRIPT = Lines(
    prompt=lambda text: {"prompt": text},
    ends_turn=lambda line: "ended" in line,
    error=lambda line: line.get("error"),
)
"""How the scripts of `inside/` are driven."""
