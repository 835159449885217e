"""Whether a call to a webhook comes from someone who has its secret, and which delivery it is."""

import base64
import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Mapping

from authoring.refusals import Refused

PREFIX = "whsec_"
TOLERANCE_SECONDS = 300


class Unsigned(Refused):
    status = 401


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(33)).decode()


def delivery_of(secret: str, headers: Mapping[str, str], body: bytes) -> str:
    """A key that the signature covers, and that a retry shares with the first attempt."""
    if not secret:
        raise Unsigned("This webhook's secret cannot be read. Its payer has to replace it.")
    if "webhook-signature" in headers:
        return _standard(secret, headers, body)
    if given := headers.get("x-hub-signature-256"):
        _compare("sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest(), [given])
        # GitHub signs neither a time nor its delivery's id, so only the body tells a replay from news.
        return f"github {hashlib.sha256(body).hexdigest()}"
    raise Unsigned("Sign the request, with the headers webhook-id, webhook-timestamp and webhook-signature.")


def _standard(secret: str, headers: Mapping[str, str], body: bytes) -> str:
    delivery, sent = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not re.fullmatch(r"[!-~]{1,200}", delivery):
        raise Unsigned("webhook-id must be 1 to 200 ASCII characters, without spaces.")
    if not re.fullmatch(r"[0-9]{1,12}", sent) or abs(time.time() - int(sent)) > TOLERANCE_SECONDS:
        raise Unsigned("webhook-timestamp must be the time in Unix seconds, to within five minutes.")
    digest = hmac.digest(base64.b64decode(secret.removeprefix(PREFIX)), f"{delivery}.{sent}.".encode() + body, "sha256")
    _compare("v1," + base64.b64encode(digest).decode(), headers["webhook-signature"].split())
    return f"webhook {delivery}"


def _compare(expected: str, given: list[str]) -> None:
    if not any(each.isascii() and hmac.compare_digest(expected, each) for each in given):
        raise Unsigned("The signature does not match.")
