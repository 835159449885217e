"""A request to `/v1/chat/completions`, read into what an agent can be asked."""

import base64
import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from authoring.calling.offers import faults
from authoring.refusals import Refused
from runtime.attachments.taking import CannotAttach, check_count
from runtime.events import Earlier

MOST_MESSAGES = 500
FROM_THE_PROGRAM = "The calling program adds:\n"
LEFT_OUT = "[An image was left out.]"
OWN_TOOLS = "An agent runs its own tools, and cannot call the client's."
ONLY_TEXT = "An agent answers in text."
CANNOT_HONOUR: dict[str, tuple[tuple[Any, ...], str]] = {
    "tools": (([],), OWN_TOOLS),
    "functions": (([],), OWN_TOOLS),
    "tool_choice": (("auto", "none"), OWN_TOOLS),
    "function_call": (("auto", "none"), OWN_TOOLS),
    "web_search_options": ((), "The agent's file says whether it searches the web."),
    "n": ((1,), "An agent gives one answer."),
    "response_format": (({"type": "text"},), "Ask for the format in the message, or in the agent's prompt."),
    "stop": (([], ""), "A reply ends where the agent ends it."),
    "logprobs": ((False,), ONLY_TEXT),
    "top_logprobs": ((0,), ONLY_TEXT),
    "modalities": ((["text"],), ONLY_TEXT),
    "audio": ((), ONLY_TEXT),
}
"""Each with the values that ask for nothing. To pass over another would give the client what it does not expect."""


class Unsupported(Refused):
    def __init__(self, param: str, why: str) -> None:
        super().__init__(f'"{param}" is not supported. {why}')
        self.param = param


class ImageUrl(BaseModel):
    url: str


class Part(BaseModel):
    type: Literal["text", "image_url", "refusal"]
    text: str = ""
    image_url: ImageUrl | None = None


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: list[Part] | str | None = None
    tool_calls: list[Any] | None = None

    @property
    def parts(self) -> list[Part]:
        return self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]

    def earlier(self) -> Earlier:
        """A system message counts for no more than the person's words: the agent's prompt is its author's."""
        text = "\n\n".join(LEFT_OUT if part.image_url else part.text for part in self.parts).strip()
        lead = FROM_THE_PROGRAM if text and self.role in ("system", "developer") else ""
        return Earlier(role="assistant" if self.role == "assistant" else "user", text=lead + text)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    model_config = ConfigDict(extra="allow")
    model: str
    messages: list[ChatMessage] = Field(min_length=1, max_length=MOST_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    params: dict[str, Any] | None = None

    @property
    def ignored(self) -> list[str]:
        """Such as `temperature` and `max_tokens`, which the agent's file decides."""
        given = (self.model_extra or {}).items()
        return [name for name, value in given if value is not None and name not in CANNOT_HONOUR]

    @property
    def asked(self) -> ChatMessage:
        return next(each for each in reversed(self.messages) if each.role == "user")

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.asked.parts if part.text)

    def earlier(self) -> list[Earlier]:
        asked = self.asked
        return [earlier for each in self.messages if each is not asked and (earlier := each.earlier()).text]

    def images(self) -> list[bytes]:
        urls = [part.image_url.url for part in self.asked.parts if part.image_url]
        try:
            check_count(len(urls))
        except CannotAttach as fault:
            raise Refused(str(fault)) from None
        return list(map(_decoded, urls))


def read_request(body: bytes) -> ChatRequest:
    try:
        request = ChatRequest.model_validate_json(body)
    except ValidationError as error:
        raise Refused(faults(error)) from None
    for name, value in (request.model_extra or {}).items():
        if name in CANNOT_HONOUR and value not in (None, *CANNOT_HONOUR[name][0]):
            raise Unsupported(name, CANNOT_HONOUR[name][1])
    if any(each.role in ("tool", "function") or each.tool_calls for each in request.messages):
        raise Unsupported("tool_calls", OWN_TOOLS)
    if [each.role for each in request.messages if each.role in ("user", "assistant")][-1:] != ["user"]:
        raise Refused('The last message must have the role "user".')
    return request


def _decoded(url: str) -> bytes:
    if not (start := re.match(r"data:[^,]{0,100};base64,", url)):
        raise Refused("Send an image as a data: URL in base64. Greenroom fetches no address for a caller.")
    try:
        return base64.b64decode(url[start.end() :], validate=True)
    except ValueError:
        raise Refused("An image's data: URL is not valid base64.") from None
