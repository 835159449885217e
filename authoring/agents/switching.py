"""Moving an agent to another harness."""

from django.db import transaction

from authoring import home
from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.installation.catalog import catalog
from authoring.installation.server_settings import server_settings
from authoring.refusals import Conflict, Refused
from runtime.harnesses.choices import WITHOUT_MODEL, Choice, choice_of, names_for
from runtime.harnesses.names import canonical
from runtime.models.auth import misfit_here
from runtime.spec.editing.patches import patched, remove, set_to
from runtime.spec.editing.yaml_writing import CannotRewrite
from runtime.spec.family import executors
from runtime.spec.problems import Location
from runtime.spec.schema import AgentSpec

CHANGED = "The agent has changed since the harnesses were shown. Try again."


def choices_for(spec: AgentSpec) -> list[Choice]:
    here = catalog(), server_settings(), home.harnesses()
    return [choice_of(name, spec.executor, *here) for name in names_for(spec, server_settings())]


def misfits_on(spec: AgentSpec, harness: str) -> dict[Location, str]:
    """The models that it cannot speak to: the agent's, and those of the sub-agents that follow it."""
    moved = spec.model_copy(update={"executor": spec.executor.model_copy(update={"harness": harness})})
    return {
        place: written.model
        for place, written, executor in executors(moved)
        if written.model and canonical(executor.harness) == harness
        if misfit_here(executor, server_settings(), catalog())
    }


@transaction.atomic
def switch(agent: Agent, person: Person, version: int, harness: str, drop_models: bool) -> str:
    """Of the version that the person saw. Gives what was done."""
    spec = drafts.spec_of(agent, agent.draft) if agent.version == version else None
    if spec is None:
        raise Conflict(CHANGED)
    if harness not in (allowed := names_for(spec, server_settings())):
        raise Refused(f"Choose one of {', '.join(allowed)}.")
    misfits = misfits_on(spec, harness)
    models = ", ".join(dict.fromkeys(misfits.values()))
    if misfits and not drop_models:
        raise Refused(f"The harness {harness} cannot speak to {models}. Switch and drop the model, or choose another.")
    drafts.make_ours(agent, person)
    package = drafts.package_of(agent.draft)
    try:
        if harness != canonical(spec.executor.harness):
            package = patched(package, ("executor", "harness"), set_to(harness))
        for place, member in spec.family():
            for key in (key for key in WITHOUT_MODEL if place in misfits and getattr(member.executor, key)):
                package = patched(package, (*place, "executor", key), remove)
    except CannotRewrite as error:
        raise Refused(str(error)) from error
    note = f"Switched to the {harness} harness" + (f", without {models}"[:120] if misfits else "")
    drafts.save(agent, person, package.source, agent.version, note, package.files)
    return note
