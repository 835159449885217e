"""Settings from the environment. A wrong one stops the command, as a broken set-up."""

import os
import re
import sys
from typing import NoReturn
from zoneinfo import ZoneInfo


def whole_number(name: str, usual: int, meaning: str, least: int = 0) -> int:
    text = os.environ.get(name) or str(usual)
    if not (text.isdecimal() and len(text) < 16 and int(text) >= least):
        refuse(f"{name} must be {meaning}, such as {usual or 1}.")
    return int(text)


def one_of(name: str, usual: str, *choices: str) -> str:
    if (text := (os.environ.get(name) or usual).lower()) not in choices:
        refuse(f"{name} must be one of: {', '.join(choices)}.")
    return text


def time_zone(name: str) -> str:
    try:
        return ZoneInfo(os.environ.get(name) or "UTC").key
    except (KeyError, ValueError, OSError):
        refuse(f"{name} must be a time zone, such as Europe/Paris.")


def address(name: str) -> str:
    text = os.environ.get(name, "").rstrip("/")
    if text and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d+)?", text):
        refuse(f"{name} must be an address with no path, such as https://greenroom.example.com.")
    return text


def refuse(reason: str) -> NoReturn:
    print(f"greenroom: {reason}", file=sys.stderr)
    raise SystemExit(2)
