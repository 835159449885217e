"""What an admin sets for every agent."""

from typing import Annotated, Literal

from pydantic import Field

from runtime.harnesses.outside.kinds import Kind
from runtime.spec.base import Strict
from runtime.spec.executor import Tier
from runtime.spec.policy_spec import PolicySpec


class SearchSettings(Strict):
    provider: Literal["searxng", "brave", "tavily"] = Field(description="The service behind `web_search`.")
    url: str | None = Field(None, description="Its address. Required for `searxng`.")
    api_key: str = Field("", description="Its key.")


class ProviderSettings(Strict):
    dialect: Literal["anthropic", "openai"] = Field("openai", description="The API that it speaks.")
    base_url: str = Field(pattern=r"^https?://\S+$", description="Its address.")
    api_key: str = Field("", description="Its key.")


class AcpCommand(Strict):
    command: list[str] = Field(min_length=1, description="The program and its arguments. No shell reads them.")
    folders: list[Annotated[str, Field(pattern=r"^/[^\x00]+$")]] = Field(
        [], description="Where it is installed, if not under /usr. Its sandbox can read these."
    )


class ServerSettings(Strict):
    policies: dict[str, PolicySpec] = Field({}, description="Built-in policies that run after every agent's own.")
    feature_flags: dict[str, bool] = Field({}, description="An agent that names a flag runs only while it is true.")
    tiers: dict[Tier, str] = Field({}, description="The model for each `model_tier`.")
    allowed_models: list[str] = Field([], description="The only models that are called. Empty allows all.")
    providers: dict[str, ProviderSettings] = Field(
        {}, description="For `executor.auth`, by name or Databricks profile."
    )
    search: SearchSettings | None = Field(None, description="Without it, no agent has `web_search`.")
    outside_harnesses: list[Kind] = Field([], description="The kinds of harness that may run without being metered.")
    acp_commands: dict[str, AcpCommand] = Field({}, description="What `acp:NAME` starts, by name.")
    container_engine: list[str] = Field([], description="With its options. Empty means `podman`, or else `docker`.")
