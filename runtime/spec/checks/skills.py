from collections.abc import Iterator

from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentBody, AgentSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    if isinstance(agent.skills, list) and agent.skills:
        yield Finding("needs", ("skills",), "This version of Greenroom cannot load skills.")
