"""A step's or a member's implied sub-agent, written under `tools`, where forms and fixes can change it."""

from collections.abc import Iterator

from runtime.spec.cast import Cast
from runtime.spec.editing.patches import Edit, remove, set_to
from runtime.spec.orchestration import Workflow
from runtime.spec.own_files import Given, OwnFiles
from runtime.spec.problems import Location
from runtime.spec.reader import Reading


def spelling_out(reading: Reading, location: Location) -> Iterator[tuple[Location, Edit]]:
    """The edits that must come before one at `location`. There are none if the file has that sub-agent."""
    spec = reading.spec
    if not (spec and spec.orchestration and len(location) > 2 and location[0] == "tools"):
        return
    rules = {"rules": [rule.model_dump(exclude_defaults=True) for rule in spec.rules]} if spec.rules else {}
    owner = reading.data | rules | ({"instructions": spec.instructions} if spec.instructions else {})
    cast, name = Cast(owner, OwnFiles({}, Given(spec.files))), str(location[1])
    if name not in cast.gather():
        return
    yield ("tools", name), set_to(cast.agents[name])
    yield from ((("files", path), set_to(text)) for path, text in cast.made_files.items())
    for index, step in enumerate(spec.plan.steps if isinstance(spec.plan, Workflow) else ()):
        if not step.hitl and step.sub_agent == name:
            at = ("orchestration", "steps", index)
            yield from (((*at, key), remove) for key in ("harness", "systemPrompt", "aiAssets"))
            yield (*at, "agent"), set_to(name)
