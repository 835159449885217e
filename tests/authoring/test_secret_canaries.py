"""Made-up values on a running server, and everywhere that they must not turn up."""

import pytest
from mcp.server.mcpserver import MCPServer
from starlette.responses import RedirectResponse

from tests.support.agents import PLAIN, WORKER
from tests.support.mcp_agents import agent_with, mock, serving
from tests.support.script import calls, says, shell
from tests.support.server import Installation, of_kind, until

CANARY, MINE, PASTED = "plum-4471", "pear-9902-Zq83kTn0", "ghp" + "_Vb62fig31337" * 3
DONE = says("Done.")


class Shop:
    """A remote MCP server that keeps every request's address and headers."""

    def __init__(self):
        self.seen, self.moved_to, server = [], None, MCPServer("shop", log_level="CRITICAL")
        server.tool(name="price")(lambda: f"3, for {self.seen[-1]}")
        self.inner = server.streamable_http_app()

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            self.seen.append(str([scope["path"], scope["query_string"], scope["headers"]]))
        moved = self.moved_to and scope["type"] == "http"
        await (RedirectResponse(self.moved_to) if moved else self.inner)(scope, receive, send)

    def agent(self, name, path="/mcp"):
        headers = {"Authorization": f"Bearer ${{{name}}}"}
        return agent_with(shop={"type": "mcp", "url": f"http://{self.host}{path}", "headers": headers})


@pytest.fixture(scope="module")
def site(model_server, tmp_path_factory):
    a, b = Shop(), Shop()
    with serving(a) as a.host, serving(b) as b.host:
        settings = {"DEMO_CANARY": CANARY, "GREENROOM_PRIVATE_HOSTS": f"{a.host} {b.host}"}
        with Installation(tmp_path_factory.mktemp("canary") / "home", model_server.environment() | settings) as site:
            site.a, site.b, site.ada = a, b, site.person("ada")
            yield site


@pytest.fixture
def ada(site, model):
    for shop in (site.a, site.b):
        shop.seen, shop.moved_to = [], None
    return site.ada


def everything(site, model, *conversations):
    """The database, the files, the server's log, what the model was sent, and the exports."""
    files = [site.errors, *(path for path in site.home.rglob("*") if path.is_file() and "static" not in path.parts)]
    answers = [
        site.ada.http.get(address).raise_for_status().text
        for each in conversations
        for address in (
            f"conversations/{each.id}/export",
            f"agents/{each.agent}",
            f"agents/{each.agent}/export?bundle=false",
        )
    ]
    stored = [site.stored_bytes(), *(path.read_bytes() for path in files)]
    return "".join([*(data.decode(errors="replace") for data in stored), model.sent(), *answers])


def test_the_servers_environment_fills_in_nothing(site, ada, model):
    name = "${DEMO_CANARY}"
    for source in (site.a.agent("OTHER", f"/mcp?key={name}"), agent_with(m=mock(name))):
        refusal = ada.http.post("agents", json={"source": source})
        assert refusal.status_code == 422 and CANARY not in refusal.text
    in_header = ada.talk_to(site.a.agent("DEMO_CANARY"))
    assert "needs your secret DEMO_CANARY" in in_header.turn()[-1]["reason"]
    model.will(shell(f"env; echo {name}") + calls("m__env"), calls("m__echo", text=name), DONE)
    in_prompt = ada.talk_to(agent_with({"prompt": f"Say {name}.", "os_env": {}}, m=mock()))
    results = of_kind("tool_result", in_prompt.turn(name))
    assert sum("PATH" in result["output"] for result in results) == 2 and f"Say {name}." in model.sent()
    assert CANARY not in everything(site, model, in_header, in_prompt) and site.a.seen == []


def test_a_secret_follows_neither_an_edit_nor_a_redirect(site, ada, model):
    ada.http.put("secrets/SHOP", json={"value": MINE})
    model.will(calls("shop__price"), DONE)
    first = ada.talk_to(site.a.agent("SHOP"))
    assert "Bearer [secret SHOP]" in of_kind("tool_result", first.turn())[0]["output"]
    assert MINE in site.a.seen[-1]
    ada.http.put(f"agents/{first.agent}", json={"source": site.b.agent("SHOP"), "version": 1}).raise_for_status()
    assert ada.http.post("conversations", json={"agent": first.agent}).status_code == 409
    site.a.moved_to = f"http://{site.b.host}/mcp"
    redirected = ada.talk_to(site.a.agent("SHOP"))
    assert "HTTP 307" in str(redirected.turn())
    assert site.b.seen == [] and MINE not in everything(site, model, first, redirected)
    ada.http.post(f"agents/{first.agent}/consent", json={"version": 2}).raise_for_status()
    assert ada.open(agent=first.agent).turn()[-1]["status"] == "done" and MINE in site.b.seen[-1]


def test_a_key_pasted_to_the_builder_is_in_no_history(site, ada, model):
    model.will(calls("write_agent", yaml=site.a.agent("GITHUB_TOKEN")), DONE)
    building = ada.open(build=None)
    events = building.turn(f"An agent for my issues. Use {PASTED}")
    assert of_kind("message", events)[0]["text"] == "An agent for my issues. Use ${GITHUB_TOKEN}"
    assert site.query("select name from secrets_pastedkey") == [("GITHUB_TOKEN",)]
    assert PASTED not in everything(site, model, building)


def test_a_builder_that_writes_a_key_is_told_and_goes_on(ada, model):
    model.will(calls("write_agent", yaml=f"{PLAIN}# token: made-up-4471\n"), calls("write_agent", yaml=PLAIN), DONE)
    first, second = of_kind("tool_result", ada.open(build=None).turn())
    assert first["is_error"] and "looks like a key" in first["output"] and not second["is_error"]


def test_forgetting_a_secret_stops_the_turn_that_holds_it(ada, model):
    ada.http.put("secrets/HELD", json={"value": MINE})
    model.will(shell("touch begun; sleep 300"))
    conversation = ada.talk_to(WORKER + "    env_passthrough: [HELD]\n")
    conversation.send()
    until((conversation.workspace / "begun").exists)
    assert ada.http.delete("secrets/HELD").status_code == 204
    assert conversation.finish()[-1]["reason"] == "Stopped: the secret HELD was taken back."
