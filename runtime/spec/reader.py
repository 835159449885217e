"""The one reader of agent files. Editor, builder, API and command line all get its verdict."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from runtime.events import EndTurn
from runtime.spec import yaml_text
from runtime.spec.checks.whole import check, set_aside_unsupported
from runtime.spec.explain import explain
from runtime.spec.own_files import Given, OwnFiles, Source
from runtime.spec.problems import Finding, Location, Problem, dotted
from runtime.spec.references import Resolver
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class Reading:
    filename: str
    document: yaml_text.Document
    spec: AgentSpec | None = None
    """Present when no problem is an error. Its `files` holds every file that the agent needs."""
    problems: tuple[Problem, ...] = ()
    included: Mapping[Location, tuple[str, yaml_text.Document]] = field(default_factory=dict)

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
        file, document, location = self.filename, self.document, finding.location
        for start in range(len(location) - 1, 0, -1):
            if included := self.included.get(location[:start]):
                file = posixpath.join(posixpath.dirname(self.filename), included[0])
                document, location = included[1], location[start:]
                break
        return Problem(finding.severity, file, document.line_of(location), dotted(finding.location), finding.message)


def unreadable(filename: str, message: str, line: int = 1, path: str = "") -> Reading:
    return Reading(filename, yaml_text.Document(), problems=(Problem("error", filename, line, path, message),))


def read_agent(
    source: str, filename: str = "agent.yaml", beside: Source | None = None, executor: dict[str, str] | None = None
) -> Reading:
    """Read a file. `executor` overrides its harness or model for one run."""
    try:
        document = yaml_text.parse(source)
    except yaml_text.YamlError as error:
        return unreadable(filename, str(error), error.line, dotted(error.location))
    if not isinstance(document.data, dict):
        what = "is empty" if document.data is None else "is not a map of keys"
        return unreadable(filename, f'The file {what}. An agent starts with a "name:" line and a "prompt:" line.')
    data, findings = set_aside_unsupported(document.data)
    inline = data["files"].items() if isinstance(data.get("files"), dict) else ()
    files = OwnFiles({path: text for path, text in inline if isinstance(text, str)}, beside or Given({}))
    resolver = Resolver(files, findings)
    data = resolver.agent(data, data.get("name"))
    reading = Reading(filename, document, included=resolver.included)
    try:
        spec = AgentSpec.model_validate(data)
    except ValidationError as error:
        return reading.including([*findings, *explain(error, AgentSpec)])
    if executor:
        spec = spec.model_copy(update={"executor": spec.executor.model_copy(update=executor)})
    findings += check(spec, files)
    return replace(reading, spec=spec.model_copy(update={"files": files.taken})).including(findings)
