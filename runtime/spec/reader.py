"""The one reader of agent files. Editor, builder, API and command line all get its verdict."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from runtime.events import EndTurn
from runtime.spec import checks, yaml_text
from runtime.spec.explain import explain
from runtime.spec.problems import Finding, Problem, dotted
from runtime.spec.schema import AgentSpec, is_outside

Files = Callable[[str], str | None]
"""The text of one of the agent's own files, by its relative path."""

FILE_NAME = re.compile(r"\S+\.(md|markdown|txt|mdc|prompt)|\.{1,2}/\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    filename: str
    document: yaml_text.Document
    spec: AgentSpec | None = None
    """Present when no problem is an error."""
    problems: tuple[Problem, ...] = ()

    @property
    def blocking(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity != "warning"]

    def runnable(self) -> AgentSpec:
        if self.spec is None or self.blocking:
            raise EndTurn("failed", " ".join(["This agent cannot run yet.", *(p.message for p in self.blocking)]))
        return self.spec

    def including(self, findings: Iterable[Finding]) -> "Reading":
        found = (
            Problem(f.severity, self.filename, self.document.line_of(f.location), dotted(f.location), f.message)
            for f in findings
        )
        problems = tuple(sorted((*self.problems, *found), key=lambda problem: problem.line))
        valid = all(problem.severity != "error" for problem in problems)
        return replace(self, problems=problems, spec=self.spec if valid else None)


def unreadable(filename: str, message: str, line: int = 1, path: str = "") -> Reading:
    return Reading(filename, yaml_text.Document(), problems=(Problem("error", filename, line, path, message),))


def read_agent(
    source: str,
    filename: str = "agent.yaml",
    files: Files = lambda path: None,
    executor: dict[str, str] | None = None,
) -> Reading:
    """Read a file. `executor` overrides its harness or model for one run."""
    try:
        document = yaml_text.parse(source)
    except yaml_text.YamlError as error:
        return unreadable(filename, str(error), error.line, dotted(error.location))
    if not isinstance(document.data, dict):
        what = "is empty" if document.data is None else "is not a map of keys"
        return unreadable(filename, f'The file {what}. An agent starts with a "name:" line and a "prompt:" line.')
    data, findings = checks.set_aside_unsupported(_without_empty_tools(document.data))
    try:
        spec = AgentSpec.model_validate(data)
    except ValidationError as error:
        return Reading(filename, document).including([*findings, *explain(error, AgentSpec)])
    if executor:
        spec = spec.model_copy(update={"executor": spec.executor.model_copy(update=executor)})
    try:
        spec = spec.model_copy(update={"instructions": _instructions(spec.instructions, files)})
    except ValueError as error:
        findings.append(Finding("error", ("instructions",), str(error)))
    return Reading(filename, document, spec).including([*findings, *checks.check(spec)])


def _without_empty_tools(data: dict[str, Any]) -> dict[str, Any]:
    """`tools: []` means no tools at all. `tools: {}` declares none besides those of os_env."""
    if data.get("tools") not in ([], {}):
        return data
    rest = {key: value for key, value in data.items() if key != "tools"}
    return rest | {"allowed_tools": []} if data["tools"] == [] else rest


def _instructions(value: str, files: Files) -> str:
    """The text of the file that `value` names, or else `value` itself."""
    name = value.strip()
    if not name or "\n" in name or "\0" in name or len(name.encode()) > 255:
        return value
    path = posixpath.normpath(name)
    if not is_outside(path) and (text := files(path)) is not None:
        if not text.strip():
            raise ValueError(f'The file "{name}" is empty.')
        return text
    if FILE_NAME.fullmatch(name):
        raise ValueError(f'There is no file "{name}" among the agent\'s own. Add it, or write the instructions here.')
    return value
