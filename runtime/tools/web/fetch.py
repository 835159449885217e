"""Fetch one page as text."""

import asyncio
import re
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path
from weakref import WeakKeyDictionary

import anyio
import httpx2

from runtime.network import Reach
from runtime.tools.tool import ToolFailed
from runtime.tools.web.download import body_of, bounded_client

MOST_REDIRECTS = 10
CONVERT_SECONDS = 20
CONVERTED_AT_ONCE = 4
HTML = ("text/html", "application/xhtml+xml")
TEXT = re.compile(r"text/.*|application/(.*[+-])?(json|ndjson|xml|yaml|javascript|toml)|")
ACCEPT = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}

_slots = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()


async def fetch(url: str, reach: Reach) -> str:
    try:
        async with bounded_client(reach) as client, aclosing(await _follow(client, url.strip())) as response:
            kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
            if not response.is_success:
                raise ToolFailed(f"{response.url} answered {response.status_code} {response.reason_phrase}.")
            if not TEXT.fullmatch(kind):
                raise ToolFailed(f"{response.url} is {kind[:100]}, and web_fetch reads only text.")
            body = await body_of(response)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise ToolFailed(f"The page could not be fetched: {str(error)[:300] or type(error).__name__}") from error
    if kind in HTML:
        text = await _converted(body, str(response.url), _charset(response))
    else:
        text = body.decode(_charset(response) or "utf-8-sig", "replace")
    if "\0" in text:
        raise ToolFailed(f"{response.url} is not text, and web_fetch reads only text.")
    return f"{response.url}\n\n{text.strip() or 'The page has no text. It may need JavaScript.'}"


async def _follow(client: httpx2.AsyncClient, url: str) -> httpx2.Response:
    """By hand, because the client would read the body of each redirect, however large."""
    request = client.build_request("GET", url, headers=ACCEPT)
    for _ in range(MOST_REDIRECTS + 1):
        if request.url.scheme not in ("http", "https") or not 0 <= (request.url.port or 0) < 2**16:
            raise ToolFailed("web_fetch takes a whole address that starts with http:// or https://.")
        response = await client.send(request, stream=True)
        if response.next_request is None:
            return response
        await response.aclose()
        request = response.next_request
    raise ToolFailed(f"The page redirects more than {MOST_REDIRECTS} times.")


def _charset(response: httpx2.Response) -> str:
    """The declared one, if it is an ordinary encoding of text."""
    name = response.charset_encoding or ""
    try:
        return name if b"\xff".decode(name, "replace") and "punycode" not in name else ""
    except (LookupError, ValueError):
        return ""


async def _converted(html: bytes, url: str, charset: str) -> str:
    """In a process, because a thread cannot be stopped and would slow every other conversation."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("html_text.py")), url, charset]
    try:
        async with _slots.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(CONVERTED_AT_ONCE)):
            with anyio.fail_after(CONVERT_SECONDS):
                return (await anyio.run_process(command, input=html)).stdout.decode()
    except (subprocess.SubprocessError, OSError, anyio.BrokenResourceError) as error:
        raise ToolFailed("The page's HTML is too large or too tangled to read.") from error
