"""Our own format, which is Omnigent's single file with more keys. A file with only our keys comes out equal."""

from runtime.formats.omnigent.agent import Above, finish, read_body, read_tools
from runtime.formats.omnigent.part import Part
from runtime.spec.translation import Section, Translation


def read(out: Translation, top: Section) -> None:
    agent, above = Part(out, top.origin, top.values), Above(holds_within=_is_for_omnigent(top.values.get("executor")))
    below = read_body(agent, above)
    if agent.has_map("tools"):
        agent.data["tools"] = read_tools(agent.inner("tools"), above, below)
    above.labels.add_to(agent)
    finish(agent, agent.data)


def _is_for_omnigent(executor: object) -> bool:
    """Omnigent needs a vendor's harness, or a model from which it infers one."""
    given = executor if isinstance(executor, dict) else {"model": executor}
    return given.get("harness") not in (None, "api") or str(given.get("model")).startswith("databricks-")
