"""The Evals tab's unsaved work: a text of the whole file, and what the form has changed in it since."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.editor import OVERLAP, problems_in
from authoring.agents.models import Agent
from authoring.cases.form import CaseFields, as_case, as_form
from authoring.refusals import Invalid, Refused
from runtime.spec.editing.eval_edits import CannotRewrite, around_evals, cases_in, edit_cases
from runtime.spec.evals import MOST_CASES
from runtime.text.changes import merge


class CaseEdits(BaseModel):
    source: str
    version: int = Field(ge=0, lt=2**31)
    changed: list[CaseFields] = Field([], max_length=MOST_CASES)
    removed: list[int] = Field([], max_length=MOST_CASES)
    save: bool = False

    def text(self, with_new_cases: bool = True) -> str:
        if not self.changed and not self.removed:
            return self.source
        old = dict(enumerate(cases_in(self.source)))
        edited = {typed.index: typed for typed in self.changed if typed.index is not None}
        if not {*edited, *self.removed} <= old.keys():
            raise CannotRewrite("The form names a case that the file does not have. Reload the page.")
        for index in edited:
            as_form(index, old[index])
        changed = {index: as_case(old[index], typed) for index, typed in edited.items()}
        return edit_cases(self.source, changed | dict.fromkeys(self.removed), self.new_cases() * with_new_cases)

    def new_cases(self) -> list[dict[str, Any]]:
        return [as_case({}, typed) for typed in self.changed if typed.index is None]


@dataclass(frozen=True)
class EditedText:
    """The text that the tab goes on from."""

    source: str
    version: int
    note: str = ""
    status: int = 200

    def shown(self, agent: Agent) -> dict[str, Any]:
        state = {"parts": around_evals(self.source), "version": self.version, "note": self.note}
        state["problems"] = problems_in(agent, self.source, ours=True) if self.source else []
        state["converts"] = drafts.as_ours(agent.draft) != drafts.package_of(agent.draft)
        try:
            return state | {"cases": [as_form(index, case) for index, case in enumerate(cases_in(self.source))]}
        except CannotRewrite as reason:
            return state | {"cases": None, "why_no_form": str(reason)}


def saved(agent: Agent) -> EditedText:
    return EditedText(drafts.as_ours(agent.draft).source, agent.version)


def save(agent: Agent, author: Person, work: CaseEdits) -> EditedText:
    source, base = work.text(), work.version
    if base != agent.version and (new := work.new_cases()):
        # Two people who each add a case write at the same line, and that is no conflict.
        merged = merge(drafts.our_source_at(agent, base), work.text(with_new_cases=False), saved(agent).source)
        if merged.clean:
            source, base = edit_cases(merged.text, {}, new), agent.version
    try:
        drafts.save_ours(agent, author, source, base, "Edited the evals")
    except drafts.Overlap as overlap:
        return EditedText(overlap.text, agent.version, OVERLAP, overlap.status)
    except Invalid as invalid:
        # What is wrong may show only once both edits are together.
        source = merge(drafts.our_source_at(agent, base), source, saved(agent).source).text
        return EditedText(source, agent.version, "Not saved. Mend what is marked first.", invalid.status)
    except Refused as refusal:
        return EditedText(source, base, f"Not saved. {refusal}", refusal.status)
    return saved(agent)
