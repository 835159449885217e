"""Search the web through the provider that the admin has set."""

import html
import json
import re
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import httpx2

from runtime.network import Reach
from runtime.server_settings import SearchSettings
from runtime.tools.tool import ToolFailed
from runtime.tools.web.download import body_of, bounded_client

ADDRESSES = {"brave": "https://api.search.brave.com", "tavily": "https://api.tavily.com"}
LONGEST_FIELD = 2000
HIGHLIGHT = re.compile(r"</?(strong|b|em)>")


async def search(query: str, count: int, settings: SearchSettings, reach: Reach) -> str:
    """A failure names neither the address nor the provider's own words: either could hold the key."""
    provider, key = f"The search provider ({settings.provider})", settings.api_key.strip()
    try:
        # The address is the admin's own, so it may be private. No redirect is followed.
        async with bounded_client(replace(reach, private_hosts=["*"], only_hosts=None)) as client:
            request = _request(client, query, count, settings, key)
            async with aclosing(await client.send(request, stream=True)) as response:
                if not response.is_success:
                    raise ToolFailed(f"{provider} answered {response.status_code}.{_advice(response, settings)}")
                body = await body_of(response)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise ToolFailed(f"{provider} could not be reached ({type(error).__name__}).") from None
    try:
        entries = [_entry(result, key) for result in _results(json.loads(body), settings)[:count]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ToolFailed(f"{provider} did not answer with search results. An admin can check its url.") from None
    return "\n\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1)) or "Nothing was found."


def _request(client: httpx2.AsyncClient, query: str, count: int, settings: SearchSettings, key: str) -> httpx2.Request:
    base = settings.url or ADDRESSES.get(settings.provider)
    if not base:
        raise ToolFailed("The search provider (searxng) has no url. An admin can set it on the Models page.")
    path = "/res/v1/web/search" if settings.provider == "brave" else "/search"
    url = base.rstrip("/").removesuffix(path) + path
    bearer = {"Authorization": f"Bearer {key}"} if key else {}
    match settings.provider:
        case "searxng":
            return client.build_request("GET", url, params={"q": query, "format": "json"}, headers=bearer)
        case "brave":
            headers = {"X-Subscription-Token": key, "Accept": "application/json"}
            return client.build_request("GET", url, params={"q": query, "count": count}, headers=headers)
        case "tavily":
            return client.build_request("POST", url, json={"query": query, "max_results": count}, headers=bearer)


def _advice(response: httpx2.Response, settings: SearchSettings) -> str:
    if settings.provider == "searxng" and response.status_code == 403:
        return " An admin can add json to search.formats in SearXNG's settings.yml."
    return " An admin can check its key." if response.status_code in (401, 403) else ""


def _results(answer: Any, settings: SearchSettings) -> Any:
    # Brave leaves `web` out when nothing was found.
    return answer.get("web", {"results": []})["results"] if settings.provider == "brave" else answer["results"]


def _entry(result: Any, key: str) -> str:
    excerpt = result.get("content") or result.get("description") or ""
    lines = (_plain(result.get("title") or "(no title)"), result["url"], _plain(excerpt))
    return "\n".join((line.replace(key, "[key]") if key else line)[:LONGEST_FIELD] for line in lines).strip()


def _plain(text: str) -> str:
    return " ".join(html.unescape(HIGHLIGHT.sub("", text)).split())
