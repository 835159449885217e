"""Policies and labels, at the top of a file or under `guardrails`. Both places count, in both forms."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import ValidationError

from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.policies.builtins import HANDLERS, is_python
from runtime.spec.policy_spec import LabelSpec, PolicySpec

NOT_OUR_PHASES = ("llm_request", "llm_response", "input", "output")


@dataclass
class Labels:
    """Of the whole family, since a conversation has one set."""

    initial: Data = field(default_factory=dict)
    schema: Data = field(default_factory=dict)
    one_way: list[tuple[OmnigentPart, str, object]] = field(default_factory=list)
    policies: list[object] = field(default_factory=list)

    def read_schema(self, label: OmnigentPart, name: str) -> None:
        if direction := label.take("monotonic"):
            self.one_way.append((label, name, direction))

    def add_to(self, agent: OmnigentPart) -> None:
        for key, found in (("labels", self.initial), ("label_schema", self.schema)):
            if found and isinstance(own := agent.data.get(key, {}), dict):
                agent.data[key] = found | own
        for label, name, direction in self.one_way:
            values = label.values.get("values")
            ends = {"increasing": values[-1], "decreasing": values[0]} if values and isinstance(values, list) else {}
            end = str(ends.get(str(direction))).lower()
            if str(direction) in ends and all(written == end for written in self._writes(name)):
                label.mapped("monotonic", "holds, because no policy sets the label back")
            else:
                label.report("needs", "monotonic", "Nothing stops a policy from setting this label back.")

    def _writes(self, name: str) -> Iterator[str | None]:
        """Each value that a policy can give the label. None stands for any."""
        for data in self.policies:
            try:
                policy = PolicySpec.model_validate(data)
            except ValidationError:
                continue
            if policy.set_labels is not None and name not in policy.set_labels:
                continue
            fixed = policy.factory_params.get("set_labels")
            if is_python(policy.handler) or "set_labels" in str(policy.factory_params.get("expression")):
                yield None
            elif isinstance(fixed, dict) and name in fixed:
                yield str(fixed[name]).lower()


def read_policies(agent: OmnigentPart, labels: Labels) -> None:
    if agent.has_map("policies"):
        agent.data["policies"] = _policies(agent.inner("policies"), labels)
    if agent.has_map("label_schema"):
        schema = agent.inner("label_schema")
        for name in filter(schema.has_map, schema.values):
            labels.read_schema(label := schema.inner(name), name)
            schema.data[name] = label.done(LabelSpec)
        agent.data["label_schema"] = schema.data
    if "guardrails" in agent.data:
        _guardrails(agent.take_map("guardrails"), agent, labels)


def _guardrails(guardrails: OmnigentPart, agent: OmnigentPart, labels: Labels) -> None:
    guardrails.move("ask_timeout", agent, "ask_timeout")
    declared = OmnigentPart(
        agent.out, guardrails.origin.at("policies"), guardrails.take("policies"), (*agent.to, "policies")
    )
    if declared.values and isinstance(own := agent.data.get("policies") or {}, dict):
        for name in declared.values:
            agent.out.origins[(*declared.to, name)] = declared.origin.at(name)
            if name in own:
                declared.report("error", name, 'One under "policies" has this name too. Rename one.')
        agent.data["policies"] = own | _policies(declared, labels)
        guardrails.mapped("policies", "became policies")
    found = guardrails.take_map("labels")
    for name, value in found.values.items():
        label = OmnigentPart(agent.out, found.origin.at(name), value if isinstance(value, dict) else {"initial": value})
        labels.read_schema(label, name)
        for key, kept, at in (("initial", labels.initial, "labels"), ("values", labels.schema, "label_schema")):
            if (given := label.take(key)) is not None:
                given = {"values": given} if key == "values" else given
                agent.out.origins.setdefault((at, name), label.origin)
                if kept.setdefault(name, given) != given:
                    label.report("needs", key, "Another agent here declares this label otherwise, and they share it.")
        label.finish()
    if found.values:
        guardrails.mapped("labels", "became labels and label_schema")
    guardrails.finish()


def _policies(policies: OmnigentPart, labels: Labels) -> Data:
    for name in filter(policies.has_map, policies.values):
        policies.data[name] = _policy(policies.inner(name))
    labels.policies += policies.data.values()
    return policies.data


def _policy(part: OmnigentPart) -> Data:
    part.drop_blank("condition", "factory_params")
    if part.for_omnigent:
        _one_handler(part)
        part.no_effect("description")
    if "arguments" in part.data:
        named = part.data.get("function")
        if part.data.get("factory_params") or (isinstance(named, dict) and named.get("arguments")):
            part.needs({"arguments": "The policy has other parameters too, so these are not used."})
        else:
            if isinstance(named, dict) and named.keys() <= {"path", "arguments"}:
                part.data["function"] = named.get("path")
            part.data.pop("factory_params", None)
            part.move("arguments", part, "factory_params")
    part.needs({"config": "The policy is not given this. Pass it as factory_params."})
    on = part.data.get("on")
    if part.for_omnigent and isinstance(on, str):
        part.data["on"] = on = [on]
    if isinstance(on, list) and any(entry in NOT_OUR_PHASES for entry in on):
        part.warn({"on": "One of these is no phase here, so the policy counts in every phase, as in Omnigent."})
    elif part.for_omnigent and not on:
        part.take("on")
    given = part.data.get("factory_params")
    if part.for_omnigent and isinstance(given, dict) and str(part.data.get("handler")) in HANDLERS:
        part.data["factory_params"] = {key: value for key, value in given.items() if value is not None}
    if part.data.get("type") != "prompt":
        return part.done(PolicySpec, "function", "callable")
    part.warn({"executor": "The installation's model judges this policy."})
    part.needs({"allow_set_labels": "The model that judges this policy cannot set labels."})
    part.no_effect("allowed_label_keys")
    return part.done(PolicySpec, "prompt", "reason")


def _one_handler(part: OmnigentPart) -> None:
    """Omnigent takes a path, or a map with the path and its arguments, under either of two keys."""
    if "function" in part.data and part.data.get("handler") in (None, part.data["function"]):
        part.data["handler"] = part.take("function")
        part.out.origins[(*part.to, "handler")] = part.origin.at("function")
    named = part.data.get("handler")
    if not isinstance(named, dict) or not named.keys() <= {"path", "arguments"}:
        return
    if named.get("arguments") and part.data.get("factory_params"):
        part.report("error", "factory_params", 'The policy has "arguments" too. Keep one of the two.')
    elif named.get("arguments"):
        part.data["factory_params"] = named["arguments"]
        key = "function" if "function" in part.values else "handler"
        part.out.origins[(*part.to, "factory_params")] = part.origin.at(key, "arguments")
    part.data["handler"] = named.get("path")
