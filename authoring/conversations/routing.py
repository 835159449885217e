"""Takes a call to the process that runs a conversation. On one machine that is this one."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import UUID

from authoring.cluster import here
from authoring.cluster.orders import order
from authoring.conversations.models import Conversation
from authoring.refusals import Conflict
from authoring.storage.database import in_database

P = ParamSpec("P")
T = TypeVar("T")


def where_it_runs(
    function: Callable[Concatenate[Conversation, P], Awaitable[T]],
) -> Callable[Concatenate[Conversation, P], Coroutine[Any, Any, T]]:
    @wraps(function)
    async def routed(conversation: Conversation, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if here.runs(conversation.id):
            with here.keeping(conversation.id):
                return await function(conversation, *args, **kwargs)
        returned: T = await order(conversation.id, _call, routed, conversation.id, args, kwargs)
        return returned

    return routed


async def _call(routed: Callable[..., Awaitable[Any]], conversation_id: UUID, args: Any, kwargs: Any) -> Any:
    conversation = await in_database(
        Conversation.objects.select_related("agent", "version").filter(id=conversation_id).first
    )
    if conversation is None:
        raise Conflict("That conversation has been deleted.")
    return await routed(conversation, *args, **kwargs)
