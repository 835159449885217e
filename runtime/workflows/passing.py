"""What each step is told, what each gate shows, and what the run answers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from runtime.spec.orchestration import Input, Step, Workflow
from runtime.workflows.progress import WorkflowRun

EARLIER_CHARACTERS = 20_000


@dataclass
class Passing:
    plan: Workflow
    run: WorkflowRun
    answer_of: Callable[[str], str]

    def task(self, step: Step) -> str:
        given = self.given(step, step.inputs)
        parts = [f'<input name="{name}">\n{text}\n</input>' for name, text in given.items()]
        if self.run.earlier and not self.plan.waits[step.name]:
            said = "\n\n".join(f"Request: {request}\nReply: {reply}" for request, reply in self.run.earlier)
            parts.append(f"<earlier>\n{said[-EARLIER_CHARACTERS:]}\n</earlier>")
        parts += _how_to_answer(step)
        if self.run.request.strip() and not parts:
            return self.run.request
        return "\n\n".join([f"<request>\n{self.run.request}\n</request>", *parts])

    def given(self, step: Step, named: list[Input]) -> dict[str, str]:
        """What it names, and what was said at the gates before it. If it names nothing, all that comes before it."""
        before = [self.plan.by_name[name] for name in step.depends_on]
        if not named:
            return {each.name: self.answer_of(each.name) for last in before for each in self._through_gates(last)}
        gates = {each.name: self.answer_of(each.name) for each in before if each.hitl}
        return gates | {each.as_ or each.from_: self._output(each.from_) for each in named}

    def reply(self) -> str:
        """The answer of the last step, or of each of several. A gate passes on what came before it."""
        awaited = {name for names in self.plan.waits.values() for name in names}
        ends = [step for step in self.plan.steps if step.name not in awaited]
        last = {each.name: each for end in ends for each in self._through_gates(end)}
        names = [name for name, step in last.items() if not step.hitl] or list(last)
        if len(names) == 1:
            return self.answer_of(names[0])
        return "\n\n".join(f"## {name}\n\n{self.answer_of(name)}" for name in names)

    def _through_gates(self, last: Step) -> list[Step]:
        found, ahead = {last.name}, [last]
        while ahead:
            step = ahead.pop()
            new = set(self.plan.waits[step.name] if step.hitl else ()) - found
            found |= new
            ahead += (self.plan.by_name[name] for name in new)
        return [step for step in self.plan.steps if step.name in found]

    def _output(self, reference: str) -> str:
        name = self.plan.source_of(reference)
        answer, output = self.answer_of(name), re.escape(reference[len(name) + 1 :])
        if output and len(self.plan.by_name[name].outputs) > 1:
            part = re.search(rf'<output name="{output}">(.*?)(</output>|\Z)', answer, re.DOTALL)
            return part[1].strip() if part else answer
        return answer


def _how_to_answer(step: Step) -> Iterator[str]:
    if len(step.outputs) > 1:
        parts = "\n".join(f'<output name="{output.name}">{output.type}</output>' for output in step.outputs)
        yield f"Give your answer in these parts, each of the type shown:\n{parts}"
    elif step.outputs and step.outputs[0].type != "text":
        yield f"Give your answer as {step.outputs[0].type}, and nothing else."
