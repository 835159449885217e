"""The Activity page: what runs now, and the ways to stop it. It shows no text of any conversation."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person
from authoring.audit.names import GONE, agent_choices, agent_names
from authoring.conversations import live, stopping
from authoring.conversations.models import Conversation
from authoring.evals import running
from authoring.evals.models import Run
from authoring.evals.records import open_runs
from authoring.installation.changes import Done, change
from authoring.installation.halts import AGENT_STOPPED, ALL_STOPPED, EVERYTHING
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.pages.paging import page_of
from authoring.refusals import Refused

PAGE = 100


@dataclass
class Row:
    id: UUID
    person_id: int
    agent_id: str
    building: bool
    state: str
    since: datetime
    spent: int
    person: str = ""
    agent: str = ""


class AgentForm(forms.Form):
    agent = forms.UUIDField()


class ConversationForm(forms.Form):
    conversation = forms.UUIDField()


@admins_only
def page(request: SignedIn) -> HttpResponse:
    awake = list(Conversation.objects.filter(awake=True).select_related("agent", "version"))
    shown = page_of(request, sorted([*async_to_sync(_rows)(awake), *_eval_rows()], key=lambda row: row.since), PAGE)
    halted = [id for id in server_settings().halts if id != EVERYTHING]
    names, choices = agent_names([*halted, *(row.agent_id for row in shown)]), agent_choices()
    people = dict(Person.objects.filter(id__in={row.person_id for row in shown}).values_list("id", "name"))
    for row in shown:
        row.person, row.agent = people[row.person_id], names.get(row.agent_id, GONE)
    with_owners = names | dict(choices)
    context = {"page": shown, "halted": [(id, with_owners.get(id, GONE)) for id in halted], "agents": choices}
    return render(request, "installation/activity.html", context)


async def _rows(awake: list[Conversation]) -> list[Row]:
    """On the event loop, which alone may read a log."""
    rows = []
    for each in awake:
        async with live.watching(each) as log:
            transcript = log.transcript
        if transcript.waiting:
            state, since = "Waits for an answer", min(approval.at for approval in transcript.waiting)
        elif transcript.message:
            state, since = "Working", transcript.message.at
        elif transcript.tree.timers:
            state, since = "Has a timer", min(timer.at for timer in transcript.tree.timers.values())
        else:
            continue
        began, building = datetime.fromtimestamp(since, UTC), each.version_id is None
        rows.append(Row(each.id, each.person_id, str(each.agent_id), building, state, began, transcript.spent))
    return rows


def _eval_rows() -> list[Row]:
    return [
        Row(run.id, run.person_id, str(run.version.agent_id), run.by_builder, "Runs evals", run.created, run.cost)
        for run in open_runs()
    ]


@change("activity", "stop")
def stop_conversation(request: SignedIn) -> Done:
    id = cleaned(ConversationForm(request.POST))["conversation"]
    if run := Run.objects.filter(id=id).first():
        async_to_sync(running.stop)(id, "Stopped by an admin.")
        return f"stopped a run of evals of {run.person.name}", run.version.agent_id
    found = Conversation.objects.filter(id=id).select_related("person").first()
    if found is None:
        raise Refused("That conversation has been deleted.")
    async_to_sync(stopping.stop_all)(lambda conversation: conversation.id == id, "Stopped by an admin.")
    return f"stopped a conversation of {found.person.name}", found.agent_id


@change("activity", "stop")
def halt_agent(request: SignedIn) -> Done:
    id = cleaned(AgentForm(request.POST))["agent"]
    if not (name := agent_names([id]).get(str(id))):
        raise Refused("That agent has been deleted.")
    _set_halt(str(id), True)
    async_to_sync(stopping.stop_all)(lambda conversation: conversation.agent_id == id, AGENT_STOPPED)
    return f"stopped the agent {name}", id


@change("activity", "stop")
def lift_agent(request: SignedIn) -> Done:
    id = cleaned(AgentForm(request.POST))["agent"]
    _set_halt(str(id), False)
    return f"let {agent_names([id]).get(str(id), GONE.lower())} run again", id


@change("activity", "stop")
def halt_everything(request: SignedIn) -> Done:
    _set_halt(EVERYTHING, True)
    async_to_sync(stopping.stop_all)(lambda conversation: True, ALL_STOPPED)
    return "stopped everything"


@change("activity", "stop")
def lift_everything(request: SignedIn) -> Done:
    _set_halt(EVERYTHING, False)
    return "lifted the stop on everything"


def _set_halt(what: str, halted: bool) -> None:
    """Before any turn is stopped, so that none can begin in between."""
    with changing_settings() as settings:
        settings["halts"] = [each for each in settings["halts"] if each != what] + [what] * halted
