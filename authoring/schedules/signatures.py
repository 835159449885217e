"""Whether a call to a webhook comes from someone who has its secret, and which delivery it is."""

import base64
import hashlib
import hmac
import re
import secrets
from collections.abc import Mapping

from django.utils.crypto import constant_time_compare

from authoring.refusals import Refused


class Unsigned(Refused):
    status = 401


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(33)).decode()


def delivery_of(secret: str, headers: Mapping[str, str], body: bytes) -> str:
    """A key that the signature covers, and that a retry shares with the first attempt."""
    if not secret:
        raise Unsigned("This webhook's secret cannot be read. Its payer has to replace it.")
    if "webhook-signature" in headers:
        return _standard(secret, headers, body)
    if given := headers.get("x-hub-signature-256"):
        if not constant_time_compare(given, "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()):
            raise Unsigned("The signature does not match.")
        # GitHub signs neither a time nor its delivery's id, so only the body tells a replay from news.
        return f"github {hashlib.sha256(body).hexdigest()}"
    raise Unsigned("Sign the request, with the headers webhook-id, webhook-timestamp and webhook-signature.")


def _standard(secret: str, headers: Mapping[str, str], body: bytes) -> str:
    from standardwebhooks import Webhook, WebhookVerificationError

    if not re.fullmatch(r"[!-~]{1,200}", delivery := headers.get("webhook-id", "")):
        raise Unsigned("webhook-id must be 1 to 200 ASCII characters, without spaces.")
    try:
        Webhook(secret).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError as error:
        raise Unsigned(f"{error}. Check the secret, and that webhook-timestamp is now, in Unix seconds.") from None
    return f"webhook {delivery}"
