"""The one reader of agent files. Editor, builder, API and command line all get its verdict."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import ValidationError

from runtime.events import EndTurn
from runtime.formats.detect import translate
from runtime.knowledge.pointer import Pointer, pointers_in
from runtime.spec.checks.whole import check
from runtime.spec.explain import explain
from runtime.spec.own_files import Given, OwnFiles, Recorded, Source
from runtime.spec.problems import Finding, Problem, dotted
from runtime.spec.resolver import Resolver
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.translation import Format, Translation

Body = TypeVar("Body", bound=AgentBody)


@dataclass(frozen=True)
class Package:
    """An agent as its author wrote it. The paths are relative to the agent's folder."""

    filename: str = "agent.yaml"
    source: str = ""
    files: Mapping[str, str] = field(default_factory=dict)

    def read(self) -> "Reading":
        return read_agent(self.source, self.filename, Given(self.files))


@dataclass(frozen=True)
class Reading:
    filename: str
    """As problems name it."""
    spec: AgentSpec | None = None
    """Present when no problem is an error. Its `files` holds every file that the agent needs."""
    problems: tuple[Problem, ...] = ()
    package: Package = field(default_factory=Package)
    """With the files that were read beside it."""
    translation: Translation | None = None
    folder: str = ""
    originals: Mapping[Pointer, bytes] = field(default_factory=dict, repr=False)
    """The documents that came with it, which are in no store yet."""

    @property
    def format(self) -> Format:
        return self.translation.format if self.translation else "omnigent"

    @property
    def data(self) -> dict[str, Any]:
        """In our own keys, as far as it could be read."""
        return self.translation.data if self.translation else {}

    @property
    def is_ours(self) -> bool:
        """Whether its text has just our own keys, so that forms and the builder can edit it."""
        top = self.translation.origins.get(()) if self.translation else None
        return self.format == "omnigent" and (top is None or (top.document.data or {}) == self.data)

    @property
    def blocking(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity != "warning"]

    def runnable(self) -> AgentSpec:
        if self.spec is None or self.blocking:
            raise EndTurn("failed", " ".join(["This agent cannot run yet.", *(p.message for p in self.blocking)]))
        return self.spec

    def including(self, findings: Iterable[Finding]) -> "Reading":
        found = dict.fromkeys((*self.problems, *map(self._placed, findings)))
        problems = tuple(sorted(found, key=lambda problem: (problem.file != self.filename, problem.line)))
        valid = all(problem.severity != "error" for problem in problems)
        return replace(self, problems=problems, spec=self.spec if valid else None)

    def _placed(self, finding: Finding) -> Problem:
        origins, location = self.translation.origins if self.translation else {}, finding.location
        start = next((start for start in range(len(location), -1, -1) if location[:start] in origins), None)
        origin = None if start is None else origins[location[:start]].at(*location[start:])
        file = posixpath.join(self.folder, origin.file) if origin else self.filename
        return Problem(finding.severity, file, origin.line if origin else 1, dotted(location), finding.message)


def unreadable(filename: str, message: str) -> Reading:
    return Reading(filename, problems=(Problem("error", filename, 1, "", message),))


def read_agent(
    source: str,
    filename: str = "agent.yaml",
    beside: Source | None = None,
    executor: dict[str, str] | None = None,
    folder: str = "",
) -> Reading:
    """Read a file of any format. `executor` overrides its harness or model for one run."""
    recorded = Recorded(beside or Given({}))
    try:
        out = translate(source, filename, recorded)
    except ValueError as error:
        return unreadable(posixpath.join(folder, filename), str(error))
    problems = tuple(replace(problem, file=posixpath.join(folder, problem.file)) for problem in out.problems)
    spec, findings = _checked(out, executor) if out.data or not problems else (None, [])
    package = Package(filename, source, {name: text for name, text in recorded.files.items() if name != filename})
    reading = Reading(posixpath.join(folder, filename), spec, problems, package, out, folder, recorded.originals)
    return reading.including(findings)


def _checked(out: Translation, executor: dict[str, str] | None) -> tuple[AgentSpec | None, list[Finding]]:
    data, findings = out.data, list[Finding]()
    inline = data["files"].items() if isinstance(data.get("files"), dict) else ()
    files = OwnFiles({path: text for path, text in inline if isinstance(text, str)}, out.beside)
    # Whoever stores an agent checks its right to the pointers among its files, and would not see these.
    message = "A document cannot be written under files. Add the file itself."
    findings += [Finding("error", ("files", path), message) for path in pointers_in(files.taken)]
    data = Resolver(files, findings, out.origins).agent(data, data.get("name"))
    try:
        spec = AgentSpec.model_validate(data)
    except ValidationError as error:
        return None, [*findings, *explain(error, AgentSpec)]
    if executor:
        spec = spec.model_copy(update={"executor": spec.executor.model_copy(update=executor)})
        spec = _on_harness(spec, executor["harness"]) if "harness" in executor else spec
    findings += check(spec, files)
    return spec.model_copy(update={"files": files.taken}), findings


def _on_harness(agent: Body, harness: str) -> Body:
    """With its sub-agents, which may each name their own."""
    children = {name: _on_harness(child, harness) for name, child in agent.tools_of(SubAgentSpec).items()}
    executor = agent.executor.model_copy(update={"harness": harness})
    return agent.model_copy(update={"executor": executor, "tools": agent.tools | children})
