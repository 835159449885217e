"""The routes under `/v1/`, which OpenAI's clients call."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt

from authoring.accounts.models import Person
from authoring.agents.models import Summary, Version
from authoring.calling import names, talking
from authoring.calling.answers import APPROVALS_HEADER
from authoring.calling.chat_request import read_request
from authoring.calling.completions import Completion, error_of
from authoring.conversations import attaching, commands
from authoring.conversations.deleting import delete_conversations
from authoring.conversations.models import Conversation
from authoring.refusals import Refused, TooLarge

View = Callable[..., HttpResponseBase]


class WrongMethod(Refused):
    status = 405


def route(method: str) -> Callable[[View], View]:
    """A token instead of a session, and every refusal in OpenAI's shape."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **values: str) -> HttpResponseBase:
            try:
                person = talking.caller(request.headers.get("Authorization", ""))
                if request.method != method:
                    raise WrongMethod(f"Use {method} here.")
                return view(request, person, **values)
            except Refused as refusal:
                status, body = error_of(refusal)
                return JsonResponse(body, status=status, headers=refusal.headers or {"X-Should-Retry": "false"})

        return csrf_exempt(login_not_required(guarded))

    return decorate


@route("GET")
def list_models(request: HttpRequest, person: Person) -> HttpResponseBase:
    found = names.named(names.agents_of(person), names.as_model)
    return JsonResponse({"object": "list", "data": _models(found)})


@route("GET")
def show_model(request: HttpRequest, person: Person, model: str) -> HttpResponseBase:
    return JsonResponse(_models({model: names.find_model(person, model)})[0])


@route("POST")
def complete(request: HttpRequest, person: Person) -> HttpResponseBase:
    try:
        asked = read_request(request.body)
    except RequestDataTooBig:
        raise TooLarge(f"A request can hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.") from None
    approvals = talking.rule_in(request.headers.get(APPROVALS_HEADER))
    images = asked.images()
    commands.check_message(asked.text, bool(images))
    for each in asked.earlier():
        commands.check_message(each.text)
    agent = names.load(person, names.find_model(person, asked.model))
    conversation = talking.begin(person, agent, asked.params, "openai")
    completion = Completion(asked, conversation, approvals, _attached(conversation, images))
    if not asked.stream:
        return JsonResponse(async_to_sync(completion.whole)())
    unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(completion.stream(), "text/event-stream", headers=unbuffered)


def _attached(conversation: Conversation, images: list[bytes]) -> list[str]:
    add = async_to_sync(attaching.add)
    try:
        return [add(conversation, f"image-{number}", data).id for number, data in enumerate(images, 1)]
    except Refused:
        delete_conversations([conversation])
        raise


def _models(found: dict[str, Summary]) -> list[dict[str, Any]]:
    versions = Version.objects.filter(id__in=[agent.version_id for agent in found.values()])
    created = {id: int(moment.timestamp()) for id, moment in versions.values_list("id", "created")}
    return [
        {"id": name, "object": "model", "created": created.get(agent.version_id, 0), "owned_by": agent.owner}
        for name, agent in found.items()
    ]
