"""The official clients, pointed at a Greenroom."""

import contextlib
import itertools
import sys

import httpx2
import mcp
import openai
from mcp.client.streamable_http import streamable_http_client

from tests.support.agents import PLAIN
from tests.support.server import Conversation

_numbers = itertools.count(1)


def token_of(person):
    return person.headers["Authorization"].removeprefix("Bearer ")


def new_agent(person, source=PLAIN):
    """Its name, which no other agent on the shared server has."""
    name = f"called-{next(_numbers)}"
    person.agent(source.replace("name: plain", f"name: {name}"))
    return name


def openai_of(person, **options):
    return openai.OpenAI(base_url=f"{person.installation.url}/v1", api_key=token_of(person), **options)


@contextlib.asynccontextmanager
async def mcp_of(person, *only, mode="auto", approvals="refuse"):
    url = str(httpx2.URL(f"{person.installation.url}/mcp", params={"agent": only}))
    async with (
        httpx2.AsyncClient(headers=person.headers | {"Greenroom-Approvals": approvals}, timeout=30) as http,
        mcp.Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


def mcp_command(installation, *words, **environment):
    return mcp.Client(
        mcp.StdioServerParameters(
            command=sys.executable,
            args=["-m", "authoring", "mcp", *map(str, words)],
            env=installation.environment | environment,
        )
    )


def last_call(person):
    row = person.http.get("conversations", params={"automatic": True}).json()["conversations"][0]
    return Conversation(person, row["id"], row["agent"])
