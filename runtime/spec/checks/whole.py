"""Checks that the schema alone cannot make: every setting is enforced, or reported.

Each check takes one agent or sub-agent, and gives places relative to it. A file that it reads joins the agent's own.
"""

from collections.abc import Iterator
from dataclasses import replace

from runtime.spec.checks import (
    agents,
    allowed_harnesses,
    builtin_tools,
    evals,
    executor,
    knowledge,
    mcp,
    outside,
    policies,
    python,
    sandbox,
    skills,
)
from runtime.spec.family import folders_at
from runtime.spec.own_files import OwnFiles, SeenFrom
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec

CHECKS = (agents, executor, sandbox, mcp, python, skills, builtin_tools, policies)


def check(spec: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    yield from agents.check_top(spec)
    yield from allowed_harnesses.check_top(spec)
    yield from executor.check_top(spec)
    yield from outside.check_top(spec)
    yield from evals.check_top(spec)
    for place, agent in spec.family():
        seen = OwnFiles({}, SeenFrom(folders_at(spec, place), files))
        for module in CHECKS:
            try:
                for finding in module.check(agent, spec, seen):
                    yield replace(finding, location=(*place, *finding.location))
            except ValueError as error:
                yield Finding("error", place, str(error))
    # Last, so that a file which another key reads as text has been read that way.
    yield from knowledge.check_top(spec, files)
