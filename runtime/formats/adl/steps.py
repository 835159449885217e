"""Steps and members of every generation, put under `orchestration` as the newest has them."""

import copy
from typing import Any, get_args

from pydantic import BaseModel

from runtime.formats.adl.values import choice, text
from runtime.spec.fields import fields_of
from runtime.spec.orchestration import SHAPES, GateQuestion, Step
from runtime.spec.translation import Origin, Section, Translation

HERE = ("orchestration",)


def read(out: Translation, top: Section) -> None:
    given = [key for key in ("orchestration", "steps", "subAgents", "council") if top.get(key)]
    if not given:
        return
    key = given[0]
    for other in given[1:]:
        top.report("error", other, f'An agent has "{key}" or "{other}", and not both.')
    if key == "steps":
        top.put(key, HERE, {"type": "workflow"})
        _steps(out, top)
    elif key == "subAgents":
        top.put(key, HERE, {"type": "subAgents"})
        members = [name if isinstance(name, dict) else {"agent": name} for name in top.get(key, list) or ()]
        top.put(key, (*HERE, "members"), members)
    else:
        _orchestration(out, top.section(key), {"type": "council"} if key == "council" else {})
    if key != "orchestration":
        out.mapped.append(f'"{key}" is under "orchestration", where the newest ADL has it.')
    members = out.data["orchestration"].get("members")
    names = (member.get("agent") for member in members if isinstance(member, dict)) if isinstance(members, list) else ()
    out.written["sub_agents"] = [name for name in names if isinstance(name, str)]


def _orchestration(out: Translation, section: Section, implied: dict[str, Any]) -> None:
    plan = implied or {"type": text(section, "type")}
    out.put(HERE, plan, section.origin)
    if (shape := SHAPES.get(plan["type"])) is None:
        return
    for key in {key for other in SHAPES.values() for key in fields_of(other)} - fields_of(shape).keys():
        if section.get(key):
            section.report("error", key, f'An orchestration of type {plan["type"]} has no "{key}". Remove it.')
    if plan["type"] == "workflow":
        _steps(out, section)
    else:
        plan |= _known(section, shape) | plan
    section.finish()


def _steps(out: Translation, parent: Section) -> None:
    parent.put("steps", (*HERE, "steps"), [])
    for section in parent.sections("steps"):
        step = _known(section, Step)
        if servers := (tools := section.section("tools")).get("mcp", list):
            assets = section.section("aiAssets")
            step["aiAssets"] = assets.values | {"mcpServers": [*(assets.get("mcpServers", list) or ()), *servers]}
        tools.finish()
        if choice(section, "approval", ("required", "none")) == "required":
            _gate_before(out, step, section)
        elif text(section, "approvalTimeout"):
            section.report("warning", "approvalTimeout", "This step asks for no approval, so this is not used.")
        section.keep("policy")
        section.finish()
        _add(out, step, section.origin)


def _gate_before(out: Translation, step: dict[str, Any], section: Section) -> None:
    name = text(section, "name")
    asks = {"kind": "approval", "title": f"Run {name}?"}
    asks |= {"timeout": limit} if (limit := text(section, "approvalTimeout")) else {}
    gate = {"name": f"{name}-approval", "type": "hitl", "hitl": asks}
    _add(out, gate | {key: copy.deepcopy(step[key]) for key in ("dependsOn", "inputs") if key in step}, section.origin)
    step["dependsOn"] = [*(section.get("dependsOn", list) or ()), gate["name"]]
    out.mapped.append(f"The approval of the step {name} is a step before it, {gate['name']}.")


def _add(out: Translation, step: dict[str, Any], origin: Origin) -> None:
    out.put((*HERE, "steps", len(out.data["orchestration"]["steps"])), step, origin)


def _known(section: Section, shape: type[BaseModel]) -> dict[str, Any]:
    """The keys that the shape has, at any depth. ADL is gentler with the others than our own format is."""
    known = {}
    for key, info in fields_of(shape).items():
        if (value := section.get(key)) in (None, ""):
            continue
        inner = next((arg for arg in get_args(info.annotation) if isinstance(arg, type(BaseModel))), None)
        inner = None if inner is GateQuestion else inner
        if inner and isinstance(value, list):
            value = [_finished(each, inner) for each in section.sections(key)]
        elif inner and isinstance(value, dict):
            value = _finished(section.section(key), inner)
        known[key] = value
    return known


def _finished(section: Section, shape: Any) -> dict[str, Any]:
    known = _known(section, shape)
    section.finish()
    return known
