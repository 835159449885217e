"""Rewrite the last section of docs/agent-file.md, and docs/agent.schema.json, from the spec."""

from pathlib import Path

from runtime.spec.json_schema import agent_schema_text
from runtime.spec.reference import reference

HEADING = "## Reference\n"

page = Path(__file__).parents[1] / "docs/agent-file.md"
page.write_text(f"{page.read_text().partition(HEADING)[0]}{HEADING}\n{reference()}\n")
page.with_name("agent.schema.json").write_text(agent_schema_text())
