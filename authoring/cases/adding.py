from collections.abc import Sequence

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.refusals import Refused
from runtime.spec.editing.eval_edits import CannotRewrite, Case, append_cases, cases_in, free_name


def add_cases(agent: Agent, author: Person, cases: Sequence[Case], note: str) -> list[str]:
    """All of them or none, each under a name that is free. Returns those names."""
    source = drafts.as_ours(agent.draft).source
    try:
        taken, named = {str(case.get("name")) for case in cases_in(source)}, []
        for case in cases:
            taken.add(name := free_name(case["name"], taken))
            named.append(case | {"name": name})
        drafts.save_ours(agent, author, append_cases(source, named), agent.version, note)
    except CannotRewrite as error:
        raise Refused(str(error)) from error
    return [case["name"] for case in named]


def name_from(message: str) -> str:
    words = " ".join(message.split())
    return words if len(words) <= 60 else words[:60].rsplit(" ", 1)[0] + "…"
