"""A call is a turn in an ordinary conversation of the caller's, so it meets every check that a person does."""

import asyncio
import contextlib
import contextvars
from collections.abc import Awaitable, Mapping, Sequence

from django.urls import reverse

from authoring import home
from authoring.accounts.models import Person
from authoring.accounts.tokens import bearer_in, person_for_token
from authoring.agents import consent, drafts
from authoring.agents.models import Agent
from authoring.calling.answers import APPROVALS_HEADER, Answer, Approvals, Tell, follow, nobody
from authoring.conversations import commands, live
from authoring.conversations.models import Conversation
from authoring.conversations.starting import start_talking
from authoring.limits import turns
from authoring.refusals import Conflict, Forbidden, Refused
from runtime.events import Earlier
from runtime.workflows.human_gates import NOBODY_THERE


class NotSignedIn(Refused):
    status = 401


class NeedsConsent(Refused):
    status = 403


class NotReady(Refused):
    status = 424


def caller(authorization: str) -> Person:
    if (token := bearer_in(authorization)) and (person := person_for_token(token)):
        return person
    raise NotSignedIn(f'Send an API token as "Authorization: Bearer TOKEN". Make one at {link("tokens")}')


def rule_in(header: str | None) -> Approvals:
    if header not in (None, "refuse", "wait"):
        raise Refused(f'{APPROVALS_HEADER} must be "refuse" or "wait".')
    return "wait" if header == "wait" else "refuse"


def link(page: str, *values: object) -> str:
    return home.address() + reverse(page, args=values)


def begin(person: Person, agent: Agent, params: Mapping[str, object] | None, origin: str) -> Conversation:
    """What only the person can mend is found first, so that it comes with a link and leaves no conversation."""
    assert agent.current
    reading, page = drafts.read_to_run(agent, agent.current, person.id), link("agent", agent.id)
    if reading.spec and (question := consent.question_for(person.id, agent.id, agent.current.number, reading.spec)):
        raise NeedsConsent(f"{question} Accept its permissions at {page}")
    if reading.blocking:
        lacking = " ".join(problem.message for problem in reading.blocking)
        raise NotReady(f"This agent cannot run yet. {lacking} Set it up at {page}")
    turns.check_room(person.id)
    return start_talking(person, agent, params, origin)


async def ask(
    conversation: Conversation,
    text: str,
    approvals: Approvals,
    say: Tell = nobody,
    progress: Tell = nobody,
    earlier: Sequence[Earlier] = (),
    attachments: Sequence[str] = (),
) -> Answer:
    """Cancelling this stops the turn."""

    async def refuse(approval_id: str) -> bool:
        if approvals == "refuse":
            with contextlib.suppress(Conflict, Forbidden):
                await commands.answer(conversation, approval_id, allow=False, text=NOBODY_THERE)
        return approvals == "refuse"

    async def stop_once_sent(sending: Awaitable[object]) -> None:
        """A stop could otherwise reach the worker before the message has begun its turn."""
        (outcome,) = await asyncio.gather(sending, return_exceptions=True)
        if not isinstance(outcome, Refused):
            await stop(conversation)

    answer = Answer(str(conversation.id), link("conversation", conversation.id))
    async with live.watching(conversation) as log:
        after = len(log.events)
        sending = asyncio.ensure_future(commands.send(conversation, text, attachments=attachments, earlier=earlier))
        try:
            await asyncio.shield(sending)
            return await follow(log, after, answer, refuse, say, progress)
        except Refused:
            raise
        except BaseException:
            # In a task of its own, because the MCP SDK goes on cancelling whatever this one awaits.
            await asyncio.shield(asyncio.create_task(stop_once_sent(sending), context=contextvars.Context()))
            raise


async def stop(conversation: Conversation) -> None:
    """An agent that is not `cancellable` goes on."""
    with contextlib.suppress(Forbidden):
        await commands.stop(conversation, by_admin=False)
