"""What the studio and an agent's own page both show of it."""

from typing import Any

from django.http import QueryDict

from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.agents.models import Agent
from authoring.evals.state import EvalState, state_with
from authoring.installation.catalog import catalog
from authoring.installation.server_settings import server_settings
from runtime.harnesses.choices import ITS_OWN
from runtime.harnesses.outside.kinds import is_outside, kind_of
from runtime.models.auth import model_name
from runtime.spec.card import card
from runtime.spec.executor import Executor
from runtime.spec.reader import Reading
from runtime.spec.schema import ParamSpec


def card_context(person: Person, agent: Agent) -> dict[str, Any]:
    version = agent.current
    reading = drafts.read_to_run(agent, version, person.id) if version else None
    if version is None or reading is None or reading.spec is None:
        return {"agent": agent, "reading": reading, "evals": EvalState()}
    return {
        "agent": agent,
        "reading": reading,
        "evals": state_with(version, reading.spec),
        "card": card(reading.spec, server_settings().unsandboxed),
        "question": consent.question_for(person.id, agent.id, version.number, reading.spec),
        "metered": not is_outside(reading.spec.executor.harness),
        "model": _model_of(reading.spec.executor),
    }


def _model_of(executor: Executor) -> str | None:
    if is_outside(executor.harness):
        return executor.model if executor.model and kind_of(executor.harness) != "acp" else ITS_OWN
    return model_name(executor, server_settings(), catalog()) or catalog().default


def given_params(form: QueryDict) -> dict[str, object]:
    return {key.removeprefix("param-"): value for key, value in form.items() if key.startswith("param-")}


def param_fields(reading: Reading | None, form: QueryDict) -> list[tuple[str, ParamSpec, object]]:
    given, params = given_params(form), reading.spec.params if reading and reading.spec else {}
    return [(name, param, given.get(name, param.default)) for name, param in params.items()]
