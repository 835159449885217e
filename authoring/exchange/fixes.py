"""What an agent still needs here, each with the change that would supply it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django.db import transaction

from authoring import home
from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.exchange import named_agents
from authoring.exchange.named_agents import Offer
from authoring.installation.catalog import catalog
from authoring.installation.server_settings import server_settings
from authoring.refusals import Conflict, Refused
from runtime.harnesses.choices import awaits_install
from runtime.harnesses.names import canonical
from runtime.models.auth import fallback_model
from runtime.spec.checks.mcp import lacks_network
from runtime.spec.editing.edits import CannotRewrite, grant_network
from runtime.spec.editing.patches import NOT_HERE, Edit, patched, remove, set_to
from runtime.spec.editing.spelling_out import spelling_out
from runtime.spec.family import executors
from runtime.spec.orchestration import Workflow
from runtime.spec.own_files import is_path
from runtime.spec.problems import Location, Problem, dotted
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import McpSpec
from runtime.spec.wants import outside_paths

CHANGED = "The agent has changed since this page was shown. Look at it again."
MAY_RESTRICT = "This may be a restriction. Without it, the agent may do more than its author meant."
RESTRICTS = "A policy is a restriction. Without it, the agent may do more than its author meant."
SUB_AGENT = re.compile(r"tools\.([\w-]+)\.(?=tools\.|executor\.|os_env\.|policies\.)")
MISSING_FILE = re.compile(r'\bno file "([^"]+)"')
ADMIN_PAGES = (
    (re.compile(r"feature_flags\[\d+\]$"), "policies", "Open the Policies page"),
    (re.compile(r"(executor\.(model|auth)|tools\.web_search)$"), "model", "Open the Models page"),
    (re.compile(r"(\.cwd|_(paths|files)\[\d+\])$"), "access", "Grant the folder"),
)


@dataclass(frozen=True)
class Fix:
    label: str
    note: str
    """Of the version that it makes."""
    edits: tuple[tuple[Location, Edit], ...]
    caution: str = ""
    offer: Offer | None = None
    """An agent to copy in, in place of edits."""


@dataclass(frozen=True)
class Need:
    problem: Problem
    fix: Fix | None
    installable: str | None = None
    """The harness that an admin could install for it."""

    @property
    def sub_agent(self) -> str:
        return " / ".join(SUB_AGENT.findall(self.problem.path))

    @property
    def missing_file(self) -> str | None:
        found = MISSING_FILE.search(self.problem.message)
        return found[1] if found and is_path(found[1]) else None

    @property
    def admin_page(self) -> tuple[str, str] | None:
        return next(((page, words) for at, page, words in ADMIN_PAGES if at.search(self.problem.path)), None)


def needs_of(reading: Reading, offers: Mapping[str, Offer] = {}) -> list[Need]:
    fixes = {dotted(location): fix for location, fix in _fixes(reading.spec)} if reading.spec else {}
    fixes |= {path: Fix(offer.label, "", (), offer=offer) for path, offer in offers.items()}
    vendors = {
        dotted((*place, "executor", "harness")): name
        for place, agent in (reading.spec.family() if reading.spec else ())
        if awaits_install(name := canonical(agent.executor.harness), server_settings(), home.harnesses())
    }
    return [Need(problem, fixes.get(problem.path), vendors.get(problem.path)) for problem in reading.blocking]


def needs_for(agent: Agent, person: Person) -> list[Need]:
    """Of the draft, with what this person could copy in from the library."""
    if agent.draft is None:
        return []
    reading = drafts.read_version(agent, agent.draft)
    return needs_of(reading, named_agents.offers(agent, reading.spec, person) if reading.spec else {})


@transaction.atomic
def apply(agent: Agent, person: Person, path: str, version: int) -> str:
    """Of the version that the person saw. Gives what was done."""
    needs = needs_for(agent, person) if agent.version == version else []
    if not (need := next((need for need in needs if need.problem.path == path), None)) or not (fix := need.fix):
        raise Conflict(CHANGED)
    if fix.offer:
        return named_agents.copy_in(agent, person, fix.offer)
    drafts.make_ours(agent, person)
    before = package = drafts.package_of(agent.draft)
    reading = drafts.read(agent, package.source, package.files, package.filename)
    try:
        for location, edit in (*spelling_out(reading, fix.edits[0][0]), *fix.edits):
            package = patched(package, location, edit)
    except CannotRewrite as error:
        raise Refused(str(error)) from error
    if package == before:
        raise Refused(NOT_HERE)
    drafts.save(agent, person, package.source, agent.version, fix.note, package.files, by_hand=False)
    return fix.note


def _fixes(spec: AgentSpec) -> Iterator[tuple[Location, Fix]]:
    for gone in (*(("unsupported", label) for label in spec.unsupported), ("orchestration",)):
        yield gone, Fix("Go without it", f"Went without {gone[-1]}", ((gone, remove),), MAY_RESTRICT)
    running = {place: executor for place, _, executor in executors(spec)}
    for place, agent in spec.family():
        at: Location = (*place, "executor", "harness")
        yield at, _own_loop(spec, at)
        if named := [key for key in ("model", "auth") if getattr(agent.executor, key)]:
            edits = tuple(((*place, "executor", key), remove) for key in named)
            fix = Fix("Use this installation's model", "Switched to this installation's model", edits)
            unnamed = running[place].model_copy(update={"model": None})
            if fallback := fallback_model(unnamed, server_settings(), catalog()):
                fix = Fix(f"Use the harness's own model, {fallback}", "Switched to the harness's own model", edits)
            yield from (((*place, "executor", key), fix) for key in ("model", "auth") if catalog().default)
        at = (*place, "os_env", "sandbox", "type")
        yield at, Fix("Use this installation's sandbox", "Switched to this installation's sandbox", ((at, remove),))
        for index, step in enumerate(plan.steps if isinstance(plan := agent.plan, Workflow) else ()):
            for inner in step.filters():
                at = (*place, "orchestration", "steps", index, *inner)
                yield at, Fix("Pass the whole output", "Went without a filter", ((at, remove),), MAY_RESTRICT)
        for name in agent.policies:
            at = (*place, "policies", name)
            fix = Fix("Go without this policy", f"Went without the policy {name}", ((at, remove),), RESTRICTS)
            yield (*at, "handler"), fix
        for name, server in agent.tools_of(McpSpec).items():
            if lacks_network(server):
                at = (*place, "tools", name)
                fix = Fix("Let it reach the internet", f"Gave {name} the network", ((at, grant_network),))
                yield (*at, "command"), fix
    for at, path in outside_paths(spec):
        last = posixpath.basename(posixpath.normpath(path))
        inside = last if at[-1] != "cwd" and is_path(last) and not last.startswith("~") else "."
        label = "Use the workspace instead" if inside == "." else f"Use “{inside}” in the workspace"
        yield at, Fix(label, f"Kept {path} inside the workspace", ((at, set_to(inside)),))


def _own_loop(spec: AgentSpec, harness: Location) -> Fix:
    label, note = "Run it on Greenroom's own loop", "Switched to the api harness"
    edits: tuple[tuple[Location, Edit], ...] = ((harness, set_to("api")),)
    if spec.allowed_harnesses is None or "api" in spec.allowed_harnesses:
        return Fix(label, note, edits)
    edits += ((("allowed_harnesses",), set_to([*spec.allowed_harnesses, "api"])),)
    return Fix(
        label, note, edits, f"Its author allows only {', '.join(spec.allowed_harnesses)}. This lifts that limit."
    )
