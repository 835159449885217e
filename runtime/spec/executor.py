"""Which model an agent runs on, and within which limits."""

from typing import Literal

from pydantic import Field

from runtime.spec.base import Seconds, Strict

Tier = Literal["fast", "standard", "deep"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"]


class Auth(Strict):
    type: Literal["api_key", "provider", "databricks"] = Field(description="Where the key comes from.")
    api_key: str | None = Field(None, description="For `api_key`: a secret, as `${NAME}`.")
    base_url: str | None = Field(None, description="For `api_key`: the address that gets that key.")
    name: str | None = Field(None, description="For `provider`: one that an admin has set up.")
    profile: str | None = Field(None, description="For `databricks`: the profile.")


class Executor(Strict):
    harness: str = Field("api", description="What runs the model loop. `api` is Greenroom's own.")
    model: str | None = Field(
        None, min_length=1, description="`anthropic/ID`, `openai/ID`, `ollama/ID`, a bare known id, or `local`."
    )
    model_tier: Tier = Field("standard", description="Picks the installation's model when `model` is left out.")
    auth: Auth | None = Field(None, description="A key other than the installation's.")
    temperature: float | None = Field(None, ge=0, le=2, description="Sent only to models that take it.")
    reasoning_effort: Effort | None = Field(None, description="Sent only to models that take it.")
    max_output_tokens: int = Field(8192, ge=1, le=1_000_000, description="The longest reply to one model call.")
    max_iterations: int = Field(1000, ge=1, le=100_000, description="The most model calls in one turn.")
    timeout_seconds: Seconds | None = Field(None, description="The longest turn, less its waits for a person.")
    retry_on_error: bool = Field(True, description="Whether a model call that fails is tried again.")
    context_window: int | None = Field(None, ge=1000, description="In tokens, if Greenroom does not know it.")
