"""Our own format, which is Omnigent's single file with more keys. A file with only our keys comes out equal."""

import posixpath

from runtime.formats.omnigent.agent import Above, finish, read_body, read_tools
from runtime.formats.omnigent.part import OmnigentPart
from runtime.spec.params import parse_value
from runtime.spec.resolver import FILE_NAME
from runtime.spec.schema import AgentSpec
from runtime.spec.translation import Section, Translation


def read(out: Translation, top: Section) -> None:
    agent, above = OmnigentPart(out, top.origin, top.values), Above()
    below = read_body(agent, above)
    if agent.has_map("tools"):
        agent.data["tools"] = read_tools(agent.inner("tools"), above, below)
    if agent.for_omnigent:
        _instructions(agent)
        _params(agent)
    above.labels.add_to(agent)
    finish(agent, agent.done(AgentSpec))


def _instructions(agent: OmnigentPart) -> None:
    name = agent.data.get("instructions")
    if not isinstance(name, str) or not FILE_NAME.fullmatch(name.strip()):
        return
    path = posixpath.normpath(name.strip())
    if not (agent.has_map("files") and path in agent.data["files"]) and agent.out.beside.read(path) is None:
        agent.take("instructions")
        agent.data["prompt"] = agent.data.get("prompt") or name
        agent.report(
            "needs", "instructions", f'There is no file "{path}", so it is not followed. Open the two together.'
        )


def _params(agent: OmnigentPart) -> None:
    """Omnigent does nothing with them, so they come in any shape."""
    if not agent.has_map("params"):
        return
    params = agent.inner("params")
    for name, value in params.values.items():
        try:
            param = AgentSpec.model_validate({"name": "a", "params": {name: value}}).params[name]
            if param.default is not None:
                parse_value(name, param, param.default)
        except ValueError:
            params.warn({name: "This is not asked for: a parameter is a string, integer, number or boolean."})
            params.data.pop(name, None)
    agent.data["params"] = params.data
