"""What a sign-in changes for a remote server: its failures in plain words, and tokens kept out of its answers."""

from collections.abc import Collection
from typing import Any

from mcp.client.oauth import AuthorizationRequiredError, OAuthError

from runtime.text.masking import mask
from runtime.text.storable import with_each_text
from runtime.tools.tool import ToolFailed

REASONS = {
    "access_denied": "Access was declined.",
    "insecure_server_url": "A sign-in needs HTTPS, both in the server's address and in Greenroom's own.",
    "too_many_authorizations": "The server refuses even new sign-ins. Try again in five minutes.",
    "unknown_state": "It took too long. Start it again.",
}


class SignInNeeded(ToolFailed):
    def __init__(self, error: AuthorizationRequiredError) -> None:
        super().__init__("asks for a sign-in.")
        self.challenge = error.challenge


def explained(error: OAuthError) -> str:
    if error.reason in REASONS:
        return REASONS[error.reason]
    # The SDK's later sentences are advice for programmers.
    first = str(error).partition(". ")[0]
    refusal = error.__cause__
    while refusal and not isinstance(refusal, PermissionError):
        refusal = refusal.__cause__ or refusal.__context__
    return f"{first}: {refusal}." if refusal else f"{first}."


def without_tokens(value: Any, tokens: Collection[str]) -> Any:
    """JSON, with the tokens masked in every text."""

    def masked(text: str) -> str:
        for token in sorted(tokens, key=len, reverse=True):
            text = mask(text, {"of your sign-in": token})
        return text

    return with_each_text(value, masked)
