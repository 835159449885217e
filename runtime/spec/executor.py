"""Which model an agent runs on, and within which limits."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from runtime.spec.base import Seconds, Strict

Tier = Literal["fast", "standard", "deep"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"]


def image_name(name: str) -> str:
    # An engine reads a leading "-" as an option, and `oci-archive:/path` and the like as a file of the host's.
    transport = re.match(
        r"(dir|oci|docker|oci-archive|docker-archive|docker-daemon|containers-storage|sif|tarball):", name
    )
    if transport or len(name) > 255 or not re.fullmatch(r"[a-z0-9][\w.-]*([/:@]\w[\w.-]*)*", name, re.ASCII):
        raise ValueError("write an image's name, such as example.com/team/agent:1.2")
    return name


def _host_name(name: str) -> str:
    if len(name) > 253 or not re.fullmatch(
        r"\w[\w-]{0,62}(\.[\w-]{1,63})*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*", name, re.ASCII
    ):
        raise ValueError("write a host's name or address alone, such as agent.example.com")
    return name.lower()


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
    auth: Auth | None = Field(None, description="A model key other than the installation's.")
    temperature: float | None = Field(None, ge=0, le=2, description="Sent only to models that take it.")
    reasoning_effort: Effort | None = Field(None, description="Sent only to models that take it.")
    max_output_tokens: int = Field(8192, ge=1, le=1_000_000, description="The longest reply to one model call.")
    max_iterations: int = Field(1000, ge=1, le=100_000, description="The most model calls in one turn.")
    max_turn_tokens: int | None = Field(
        None, ge=1, description="No model call starts once a turn, with its sub-agents, has used this many."
    )
    timeout_seconds: Seconds | None = Field(None, description="Time limit for a turn, not counting waits for a person.")
    retry_on_error: bool = Field(True, description="Whether a model call that fails is tried again.")
    context_window: int | None = Field(None, ge=1000, description="In tokens, if Greenroom does not know it.")
    host: Annotated[str, AfterValidator(_host_name)] | None = Field(None, description="For `remote`: where it runs.")
    port: int | None = Field(None, ge=1, le=65535, description="Where `remote` or a container listens. 443 means TLS.")
    image: Annotated[str, AfterValidator(image_name)] | None = Field(None, description="For a container: its image.")
    inner_harness: Literal["claude-code", "pi", "codex", "opencode"] | None = Field(
        None, description="For `devcontainer`: the harness that it is told to run."
    )
