"""Which model and harness a run is on. Results are filed under one name for each model, however a file spells it."""

from authoring.evals.models import Suite
from authoring.installation.catalog import catalog
from authoring.installation.models import ModelPrice
from authoring.installation.server_settings import server_settings
from authoring.refusals import Refused
from runtime.events import EndTurn
from runtime.harnesses.choices import ITS_OWN
from runtime.harnesses.names import canonical
from runtime.harnesses.outside.kinds import is_outside
from runtime.models.auth import model_name
from runtime.models.catalog import LOCAL, SUGGESTED
from runtime.spec.checks.executor import is_known, unknown
from runtime.spec.executor import Executor
from runtime.spec.schema import AgentSpec

LONGEST_NAME = 200


def suite_of(version_id: int, spec: AgentSpec) -> Suite:
    executor, enabled = spec.executor, sum(not case.disabled for case in spec.evals)
    manual = sum(not (case.disabled or case.graded) for case in spec.evals)
    own_key = executor.auth is not None
    return Suite(
        version_id=version_id,
        enabled=enabled,
        manual=manual,
        harness=canonical(executor.harness),
        model=executor.model or "",
        tier=executor.model_tier,
        own_key=own_key,
    )


def own_model(suite: Suite) -> str:
    """As of now: a file that names no model follows the installation's."""
    if is_outside(suite.harness):
        return suite.model or ITS_OWN
    if suite.own_key:
        return f"{suite.model} (the agent's own key)"
    executor = Executor.model_validate(
        {"harness": suite.harness, "model": suite.model or None, "model_tier": suite.tier}
    )
    return _full_name(model_name(executor, server_settings(), catalog()))


def harness_named(spec: AgentSpec, asked: str) -> str:
    """Empty for the agent's own, however it is spelt."""
    if len(asked) > LONGEST_NAME or not asked.isprintable():
        raise Refused("That is not the name of a harness.")
    if asked and not is_known(asked):
        raise Refused(unknown(asked))
    return "" if canonical(asked) == canonical(spec.executor.harness) else canonical(asked)


def model_named(suite: Suite, asked: str) -> str:
    """With no name, the agent's own."""
    if not (asked := asked.strip()) or asked == own_model(suite):
        return own_model(suite)
    if len(asked) > LONGEST_NAME or not asked.isprintable():
        raise Refused("That is not the name of a model.")
    if lack := catalog().lacks(asked):
        raise Refused(lack)
    return _full_name(asked)


def on_model(spec: AgentSpec, model: str) -> AgentSpec:
    """Sub-agents that name no model of their own follow."""
    executor = spec.executor.model_copy(update={"model": model, "auth": None, "context_window": None})
    return spec.model_copy(update={"executor": executor})


def suggestions() -> list[str]:
    """Some of the models that are allowed and priced. Any other such model can be typed."""
    settings, priced = server_settings(), ModelPrice.objects.values_list("model", flat=True)
    usual = (f"{provider}/{model}" for provider, model in SUGGESTED.items())
    names = (catalog().default, *settings.tiers.values(), *settings.allowed_models, *priced, *usual)
    return sorted({_full_name(name) for name in names if name and "*" not in name and not catalog().lacks(name)})


def _full_name(name: str | None) -> str:
    try:
        provider, model = catalog().split(name)
    except EndTurn:
        return name or ""
    return LOCAL if provider == LOCAL else f"{provider}/{model}"
