"""Every address here is a listener that the test starts."""

import gzip
import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from runtime.tools.web import download
from tests.support.own_files import agent_with, problems_of
from tests.support.processes import command_of, descendants
from tests.support.script import calls
from tests.support.waiting import eventually

KEY = "search-key-123"
SEARCHER = agent_with(tools={"web_search": {"type": "builtin"}})


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.host, self.pages, self.requests = f"127.0.0.1:{self.server_port}", {}, []
        self.url, self.closing = f"http://{self.host}", threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, path, body=b"", kind="text/plain", status=200, **headers):
        """A body of None never ends."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = status, {"content-type": kind, **named}, body.encode() if isinstance(body, str) else body
        return self.url + path

    def handle_error(self, request, client_address):
        pass


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        status, headers, body = self.server.pages[urlsplit(self.path).path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        while body is None and not self.server.closing.wait(0.05):
            self.wfile.write(b".")
        self.wfile.write(body or b"")

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    with Site() as site:
        yield site
        site.closing.set()
        site.shutdown()


@pytest.fixture
def other():
    with Site() as site:
        yield site
        site.shutdown()


@pytest.fixture
def fetch(play, site):
    async def fetch(*urls, private_hosts=(site.host,), **keys):
        source = agent_with(tools={"web_fetch": {"type": "builtin", **keys}})
        conversation = await play(source, *(calls("web_fetch", url=url) for url in urls), private_hosts=private_hosts)
        assert conversation.ended.status == "done"
        return conversation.outcomes, [result.output for result in conversation.results]

    return fetch


async def test_a_page_becomes_readable_text(fetch, site):
    html = (
        "<meta charset=iso-8859-1><title>Menu</title><style>p{color:red}</style><script>alert(1)</script>"
        '<h1>Café</h1><ul><li><a href="tea">Tea &amp; cake</a></li></ul><p hidden>unseen</p>'
    )
    page = site.page("/menu/today", html.encode("latin-1"), "text/html")
    tangled = site.page("/tangled", "<div>" * 2000 + "deep", "text/html; charset=nonsense")
    data = site.page("/data", gzip.compress(b'{"a": "<b>"}'), "application/json", content_encoding="gzip")
    _, texts = await fetch(site.page("/old", None, status=302, location="/menu/today"), tangled, data)
    assert texts[0] == f"{page}\n\nMenu\n\n# Café\n\n* [Tea & cake]({site.url}/menu/tea)"
    assert texts[1:] == [f"{tangled}\n\ndeep", f'{data}\n\n{{"a": "<b>"}}']


@pytest.mark.parametrize("guard", ["private", "hosts"])
async def test_a_host_that_is_not_allowed_is_never_contacted_even_by_redirect(fetch, site, other, guard):
    inner = other.page("/", "inner")
    urls = site.page("/", "outer"), inner, site.page("/jump", status=307, location=inner)
    both = {"private_hosts": [site.host, other.host]}
    outcomes, texts = await fetch(*urls, **(both | {"hosts": [site.host]} if guard == "hosts" else {}))
    assert outcomes == ["ran", "failed", "failed"] and guard in texts[1] and guard in texts[2]
    assert not other.requests
    assert (await fetch(*urls, **both))[0] == ["ran"] * 3


async def test_what_cannot_be_read_fails_with_the_cause(fetch, site, tmp_path):
    (tmp_path / "local").write_text("local text")
    bomb = gzip.compress(b"x" * (download.MOST_BYTES + 1))
    causes = {
        (tmp_path / "local").as_uri(): "http://",
        site.page("/to-file", status=302, location=(tmp_path / "local").as_uri()): "http://",
        site.host: "http://",
        f"{site.url}/\0": "could not be fetched",
        site.page("/loop", status=302, location="/loop"): "more than 10 times",
        site.page("/gone", status=404): "404",
        site.page("/picture", b"\x89PNG", "image/png"): "image/png",
        site.page("/bomb", bomb, content_encoding="gzip"): "larger than 5,000,000 bytes",
        site.page("/broken", "not gzip", content_encoding="gzip"): "could not be fetched",
    }
    outcomes, texts = await fetch(*causes)
    assert set(outcomes) == {"failed"}
    assert [(cause, text) for cause, text in zip(causes.values(), texts, strict=True) if cause not in text] == []


async def test_a_page_that_never_ends_is_given_up(fetch, site, monkeypatch):
    monkeypatch.setattr(download, "SECONDS", 0.3)
    assert "within 0.3 seconds" in (await fetch(site.page("/drip", None)))[1][0]


def settings(provider, site):
    return {"search": {"provider": provider, "url": site.url, "api_key": KEY}}


@pytest.mark.parametrize(
    ("provider", "method", "path", "asked", "header"),
    [
        ("searxng", "GET", "/search", {"q": ["tea & cake"], "format": ["json"]}, "Authorization"),
        ("brave", "GET", "/res/v1/web/search", {"q": ["tea & cake"], "count": ["2"]}, "X-Subscription-Token"),
        ("tavily", "POST", "/search", {"query": "tea & cake", "max_results": 2}, "Authorization"),
    ],
)
async def test_each_provider_is_asked_in_its_own_way(play, model, site, provider, method, path, asked, header):
    excerpt = {"description" if provider == "brave" else "content": f"<strong>Tea</strong> &amp; {KEY}"}
    found = {"results": [{"title": f"Page {n}", "url": f"{site.url}/{n}", **excerpt} for n in range(3)]}
    site.page(path, json.dumps({"web": found} if provider == "brave" else found), "application/json")
    step = calls("web_search", query="tea & cake", count=2)
    conversation = await play(SEARCHER, step, settings=settings(provider, site))
    [request] = site.requests
    assert request.command == method and request.headers[header].removeprefix("Bearer ") == KEY
    assert (json.loads(request.body) if request.body else parse_qs(urlsplit(request.path).query)) == asked
    expected = [f"{n + 1}. Page {n}\n{site.url}/{n}\nTea & [key]" for n in range(2)]
    assert conversation.results[0].output == "\n\n".join(expected) and KEY not in model.sent()


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [(401, KEY, "check its key"), (403, "", "search.formats"), (302, "", "302"), (200, "[1]", "search results")],
)
async def test_a_failed_search_names_the_cause_and_not_the_key(play, model, site, other, status, body, words):
    site.page("/search", body, status=status, location=other.page("/"))
    [result] = (await play(SEARCHER, calls("web_search", query="tea"), settings=settings("searxng", site))).results
    assert result.is_error and words in result.output and KEY not in model.sent() and not other.requests


async def test_search_needs_a_provider(play):
    [result] = (await play(SEARCHER, calls("web_search", query="tea"))).results
    assert result.is_error and "No search service" in result.output


async def test_neither_tool_works_where_the_network_is_off(talk, model, site):
    source = agent_with(tools={name: {"type": "builtin"} for name in ("web_fetch", "web_search")})
    conversation = talk(source, settings=settings("searxng", site))
    conversation.host = replace(conversation.host, place=replace(conversation.host.place, reach=None))
    model.will(calls("web_fetch", url=site.page("/")) + calls("web_search", query="tea"))
    await conversation.turn()
    assert [result.output for result in conversation.results] == ["The network is off here."] * 2
    assert not site.requests


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("web_fecth", {}, 'Did you mean "web_fetch"?'),
        ("web_search", {"hosts": ["example.com"]}, "Only web_fetch"),
        ("web_fetch", {"hosts": None}, "blank"),
        ("web_fetch", {"hosts": []}, "at least 1"),
        ("web_fetch", {"hosts": ["https://example.com/"]}, "host alone"),
    ],
)
def test_validation_names_what_is_wrong_with_a_web_tool(name, keys, words):
    [problem] = problems_of(agent_with(tools={name: {"type": "builtin", **keys}}))
    assert problem[0] == "error" and words in problem[2]


@pytest.mark.parametrize(("keys", "errors"), [({"hosts": ["a.example"]}, 0), ({"hosts": ["c.example"]}, 1), ({}, 1)])
def test_a_sub_agent_reaches_no_more_hosts_than_its_parent(keys, errors):
    child = {"type": "agent", "prompt": "Read.", "tools": {"web_fetch": {"type": "builtin", **keys}}}
    tools = {"web_fetch": {"type": "builtin", "hosts": ["a.example", "b.example"]}, "reader": child}
    assert len(problems_of(agent_with(tools=tools))) == errors


@pytest.mark.slow
async def test_links_cannot_blow_a_page_up(fetch, site):
    page = site.page(f"/{'a' * 7000}/", "<a href=b>c</a>" * 4000, "text/html")
    outcomes, texts = await fetch(page)
    assert outcomes == ["failed"] and "too large" in texts[0]


async def test_stopping_a_turn_ends_the_conversion_of_its_page(talk, model, site):
    def converters():
        return [child for child in descendants() if "html_text.py" in " ".join(command_of(child))]

    model.will(calls("web_fetch", url=site.page("/", "<p>a</p>" * 600_000, "text/html")))
    conversation = talk(agent_with(tools={"web_fetch": {"type": "builtin"}}), private_hosts=[site.host])
    conversation.start()
    await eventually(converters)
    conversation.running.stop()
    await conversation.running.ended
    assert not converters()
