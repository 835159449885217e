"""The vendors' harnesses that run behind the meter and the gate."""

from runtime.harnesses.vendors import claude, codex, hermes, openai_agents, opencode, pi

VENDORS = {each.VENDOR.name: each.VENDOR for each in (claude, codex, opencode, pi, hermes, openai_agents)}
