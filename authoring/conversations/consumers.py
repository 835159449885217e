"""A conversation over a websocket: events for programs, and rendered events for pages."""

import asyncio
import contextlib
import json
import logging
from typing import Annotated, Any, Literal

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import Http404, QueryDict
from pydantic import BaseModel, Field, StrictBool, TypeAdapter, ValidationError

from authoring.accounts.models import Person
from authoring.accounts.tokens import bearer_in, person_for_session, person_for_token
from authoring.budgets.views import today_html
from authoring.conversations import commands, live
from authoring.conversations.access import ONLY_READING, find_to_read, may_talk
from authoring.conversations.feed import Feed, ReplayPoint, state_of
from authoring.conversations.for_readers import for_reader
from authoring.conversations.models import Conversation
from authoring.conversations.records import title_from
from authoring.refusals import Refused, Unavailable
from authoring.storage import outages
from authoring.storage.database import in_database
from runtime.events import Event, TurnEnded, Usage
from runtime.log import Log

logger = logging.getLogger(__name__)

TRY_AGAIN = 4000
GONE = 4004
HEARTBEAT_SECONDS = 15
MOST_RENDERED_ON_THE_LOOP = 4000

open_sockets: set["EventSocket"] = set()


class Say(BaseModel):
    kind: Literal["message"]
    text: str
    attachments: list[str] = []


class AnswerApproval(BaseModel):
    kind: Literal["approval"]
    id: str
    allow: StrictBool
    for_conversation: StrictBool = False
    text: str = ""


class Cancel(BaseModel):
    kind: Literal["cancel"]


COMMAND: TypeAdapter[Say | AnswerApproval | Cancel] = TypeAdapter(
    Annotated[Say | AnswerApproval | Cancel, Field(discriminator="kind")]
)


class EventSocket(AsyncWebsocketConsumer):
    conversation: Conversation
    person_id: int
    follower: asyncio.Task[None] | None = None

    @property
    def reader(self) -> bool:
        return self.person_id != self.conversation.person_id

    async def dispatch(self, message: Any) -> None:
        """Channels' own crosses to a thread first, to close database connections. These all belong to `in_database`."""
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        after = QueryDict(self.scope["query_string"]).get("after", "0")
        try:
            with outages.as_refusals():
                conversation = await in_database(self._admit)
        except Unavailable as outage:
            # A browser is told nothing of a socket that was turned away.
            await self.accept()
            return await self._come_back_later(str(outage))
        if conversation is None or not (after.isdecimal() and len(after) < 12):
            return await self.close()
        self.conversation = conversation
        open_sockets.add(self)
        await self.accept()
        self.follower = asyncio.create_task(self._follow(int(after)))
        # Rights that ended while it was being let in were enforced without it.
        return await self.check_again() if self.reader else None

    async def disconnect(self, code: int) -> None:
        open_sockets.discard(self)
        if self.follower:
            self.follower.cancel()

    async def check_again(self) -> None:
        try:
            with outages.as_refusals():
                if await in_database(self._admit) is None:
                    await self.disconnect(0)
                    # A browser whose session has ended may have a newer one to come back with.
                    await self.close(GONE if await in_database(self._person) else None)
        except Unavailable as outage:
            await self.disconnect(0)
            await self._come_back_later(str(outage))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            with outages.as_refusals():
                await self._obey(text_data or bytes_data or "")
        except ValidationError:
            await self._refuse('Send {"kind": "message", "text": "..."}, an approval or a cancel.')
        except Refused as refusal:
            await self._refuse(str(refusal))

    async def _obey(self, command: str | bytes) -> None:
        if (person := await in_database(self._person)) is None:
            await self.close()
            return
        if self.reader:
            raise Refused(ONLY_READING)
        match COMMAND.validate_json(command):
            case Say(text=text, attachments=attachments):
                await commands.send(self.conversation, text, attachments=attachments)
            case AnswerApproval(id=approval_id, allow=allow, for_conversation=lasting, text=text):
                if not await commands.answer(self.conversation, approval_id, allow, lasting, text):
                    raise Refused("There is no such question in this conversation.")
            case Cancel():
                await commands.stop(self.conversation, person.is_admin)

    async def deliver(self, events: list[Event], log: Log) -> None:
        for event in events:
            await self.send(json.dumps(for_reader(event)) if self.reader else event.model_dump_json())

    def _admit(self) -> Conversation | None:
        scope: Any = self.scope
        with contextlib.suppress(Http404):
            if person := self._person():
                self.person_id = person.id
                return find_to_read(person, scope["url_route"]["kwargs"]["conversation_id"])
        return None

    def _person(self) -> Person | None:
        """Asked again for each command, because a session or a token can end while its socket is open."""
        scope: Any = self.scope
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        origin = headers.get("origin")
        ours = origin == settings.PUBLIC_URL or (origin or "").partition("://")[2] == headers.get("host")
        token = bearer_in(headers.get("authorization", ""))
        # A browser sends its cookie to any page's socket, and always says which page. Programs need not say.
        if token is not None and (ours or origin is None):
            return person_for_token(token)
        return person_for_session(scope["cookies"].get(settings.SESSION_COOKIE_NAME)) if ours and origin else None

    async def _follow(self, after: int) -> None:
        try:
            async with live.watching(self.conversation) as log:
                async for events in log.follow(after):
                    await self.deliver(events, log)
        except Exception as error:
            if cause := outages.cause_of(error):
                return await self._come_back_later(cause)
            logger.exception("A socket of %s failed", self.conversation.id)
            await self.close(TRY_AGAIN)

    async def _come_back_later(self, cause: str) -> None:
        await self.send(json.dumps({"kind": "error", "reason": cause, "reconnect": True}))
        await self.close(TRY_AGAIN)

    async def _refuse(self, reason: str) -> None:
        await self.send(json.dumps({"kind": "error", "reason": reason}))


class PageSocket(EventSocket):
    feed: Feed | None = None
    cursor: ReplayPoint | None = None
    talks = False
    title: str | None = None

    def _admit(self) -> Conversation | None:
        conversation = super()._admit()
        self.talks = conversation is not None and conversation.person_id == self.person_id and may_talk(conversation)
        return conversation

    async def _follow(self, after: int) -> None:
        beating = asyncio.create_task(self._beat())
        try:
            await super()._follow(after)
        finally:
            beating.cancel()

    async def _beat(self) -> None:
        """A page cannot see the protocol's pings, so it could not tell a quiet connection from a dead one."""
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self.send(json.dumps({"kind": "heartbeat"}))

    async def deliver(self, events: list[Event], log: Log) -> None:
        if self.feed is None:
            earlier = log.events.without_pieces(events[0].seq - 1)
            self.feed = Feed(self.conversation, log.transcript, self.reader, self.talks, earlier)
        self.cursor = self.cursor or ReplayPoint()
        # Rendering a long reply on the event loop would hold up every other conversation.
        is_long = self.feed.work_for(events) > MOST_RENDERED_ON_THE_LOOP
        state = state_of(log.transcript, events[-1].seq)
        patches = await asyncio.to_thread(self.feed.patches, events) if is_long else self.feed.patches(events)
        frame = {"patches": patches, "after": self.cursor.advance(events), **state}
        if not self.reader and any(isinstance(event, Usage) for event in events):
            frame["patches"].append({"replace": await in_database(today_html, self.person_id)})
        if not self.title:
            frame["title"] = self.title = self.conversation.title or title_from(events)
        if isinstance(events[-1], TurnEnded):
            frame["ended"] = events[-1].status
        await self.send(json.dumps(frame))
