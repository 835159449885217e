"""What a provider said was wrong, as an error that tells the meter whether to try again and the person what to do."""

import contextlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from runtime.models.calls import ProviderError, RefusesImages, RefusesReasoning, Request, TooLong

LONGEST_QUOTE = 300
# Not "too long" alone, which OpenAI also says of a list of over 128 tools. A summary would not help there.
TOO_LONG = re.compile(
    r"(prompt|input|request|conversation)( is)? too long|context[ _](length|size|window|limit)"
    r"|input token count|maximum prompt length",
    re.IGNORECASE,
)
NO_CREDIT = re.compile(r"insufficient_quota|credit[ _]balance|spend_limit|billing_error")
ABOUT_IMAGES = re.compile(r"\bimage|(?<![\w-])vision\b|multi-?modal", re.IGNORECASE)
ABOUT_THINKING = re.compile(r"thinking`? block")
LASTING = re.compile(r"invalid|policy|image|mismatch|permission|authentication")
"""Among the codes of an error inside a stream, which has no status."""


@dataclass(frozen=True)
class Complaint:
    host: str
    said: str
    codes: str
    """Its `type` and its `code`. Providers differ in which of them tells the cause."""

    @classmethod
    def read(cls, body: object, host: str, key: str) -> Self:
        error = body.get("error", body) if isinstance(body, dict) else body
        fields = error if isinstance(error, dict) else {"message": error}
        texts = str(fields.get("message") or ""), f"{fields.get('type') or ''} {fields.get('code') or ''}".strip()
        return cls(host, *((text.replace(key, "[key]") if key else text)[:LONGEST_QUOTE] for text in texts))

    @property
    def is_too_long(self) -> bool:
        return TOO_LONG.search(f"{self.said} {self.codes}") is not None

    @property
    def lacks_credit(self) -> bool:
        return NO_CREDIT.search(f"{self.said} {self.codes}") is not None

    def in_stream(self) -> Exception:
        """OpenAI's Responses API accepts a request first, and refuses it in the stream."""
        if self.lacks_credit:
            return self._no_credit()
        if self.is_too_long:
            return TooLong()
        message = f"{self.host} gave up on the reply ({self.said or self.codes or 'no cause'})."
        return ProviderError(f"{message} Send a message to carry on.", passing=not LASTING.search(self.codes))

    def with_status(self, status: int, headers: Mapping[str, str], model_id: str, request: Request) -> Exception:
        host, said, may_pass = self.host, self.said, headers.get("x-should-retry") != "false"
        if status == 401:
            return ProviderError(f"{host} rejected the API key. Replace it on the Models page, or as your secret.")
        if status == 402 or self.lacks_credit:
            return self._no_credit()
        if status == 400 and ABOUT_THINKING.search(said):
            return RefusesReasoning(said)
        sent_images = request.takes_images and any(entry.has_images for entry in request.transcript.history)
        if sent_images and status in (400, 404, 415, 422, 500) and ABOUT_IMAGES.search(said):
            return RefusesImages(said)
        if status == 404:
            return ProviderError(f'{host} does not know the model "{model_id}". Check its name and the address.')
        if status == 429:
            message = f"{host} is limiting requests (rate limit). Wait a little and try again. It said: {said}"
            return ProviderError(message, may_pass, _retry_after(headers))
        if status in (408, 409) or status >= 500:
            message = f"{host} is having trouble (error {status}). Try again in a moment."
            return ProviderError(message, may_pass, _retry_after(headers))
        if status == 413 or self.is_too_long:
            return TooLong()
        return ProviderError(f"{host} refused the request (error {status}). It said: {said}")

    def _no_credit(self) -> ProviderError:
        advice = "Whoever owns the key must add credit, or raise the account's limit."
        return ProviderError(f"The account at {self.host} can spend no more. {advice} It said: {self.said}")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with contextlib.suppress(ValueError):
            if math.isfinite(wait := float(headers.get(name, ""))):
                return wait / in_a_second
    return None
