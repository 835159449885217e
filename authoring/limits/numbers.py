"""The limits that an operator can change. docs/settings.md describes them."""

from authoring.environment import whole_number

MB = 10**6


def _limit(name: str, usual: int, meaning: str) -> int:
    return whole_number(f"GREENROOM_MAX_{name}", usual, f"the most {meaning}", least=1)


MESSAGE_CHARACTERS = _limit("MESSAGE_CHARACTERS", 100_000, "characters in a message")
SIGNED_OUT_BYTES = MB * _limit("SIGNED_OUT_MB", 1, "megabytes in a request of someone who is not signed in")
REQUEST_BYTES = MB * _limit("REQUEST_MB", 10, "megabytes in a request without files")
UPLOAD_BYTES = MB * _limit("UPLOAD_MB", 530, "megabytes in a request with files")
STORED_BYTES = MB * _limit("STORED_MB", 20_000, "megabytes of files that one person has uploaded")
WORKSPACE_BYTES = MB * _limit("WORKSPACE_MB", 5_000, "megabytes in a workspace")
WORKSPACE_FILES = _limit("WORKSPACE_FILES", 500_000, "files in a workspace")
TURNS = _limit("TURNS", 200, "turns that one person runs at once")
SOCKETS = _limit("SOCKETS", 500, "sockets that one person holds open")
RATE = _limit("RATE", 1000, "requests a second of one person")
SIGNED_OUT_RATE = _limit("SIGNED_OUT_RATE", 600, "requests a second from one address, without signing in")
