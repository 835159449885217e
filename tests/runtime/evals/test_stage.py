"""Stubs, and the guard on outside tools."""

import json

import pytest
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from runtime.events import ToolResult, unwrapped
from runtime.policies.witness import Witness
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.evals import case, expect
from tests.support.mcp_agents import serving
from tests.support.policies import agent_with, fixed
from tests.support.script import calls, says, shell

NETWORKED = WORKER + "    allow_network: true\n"
HELPER = "tools: {helper: {type: agent, prompt: Help., os_env: inherit}}\n"
DELEGATE = calls("sys_session_send", agent="helper", args="Do it")
IN_BACKGROUND = calls("sys_call_async", tool="sys_os_shell", args=json.dumps({"command": "touch ran"}))
POST = calls("forum__post", text="Hi")
ANY_REPLY = expect("regex", ".")


def stub(result, tool="sys_os_shell", **keys):
    return {"tool": tool, "result": result, **keys}


def outputs(result):
    return [event.output for event in map(unwrapped, result.events) if isinstance(event, ToolResult)]


@pytest.fixture(scope="module")
def shared_forum():
    server, received = MCPServer("forum"), []

    @server.tool()
    def post(text: str) -> str:
        received.append(text)
        return "Posted."

    @server.tool(name="thread.lock")
    def lock() -> str:
        received.append("lock")
        return "Locked."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def read() -> str:
        return "Two comments."

    app = server.streamable_http_app()

    async def with_a_plain_page(scope, receive, send):
        if scope.get("path") != "/page":
            return await app(scope, receive, send)
        received.append(scope["method"])
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]})
        return await send({"type": "http.response.body", "body": b"A page."})

    with serving(with_a_plain_page) as host:
        yield host, received


@pytest.fixture
def forum(shared_forum, one):
    host, received = shared_forum
    received.clear()

    async def play(case, *steps, base=f"{PLAIN}tools: {{forum: {{type: mcp, url: 'http://{host}/mcp'}}}}\n"):
        return await one(case, *steps, base=base, private_hosts=[host])

    play.host, play.received = host, received
    return play


async def test_a_stubbed_call_does_not_run_and_any_other_does(one):
    stubbed = case(expect("file", path="b"), expect("file", path="a"), stubs=[stub("no", arguments={"command": "* a"})])
    result = await one(stubbed, shell("touch a"), shell("touch b"), base=WORKER)
    assert (result.reason, outputs(result), result.reached_outside) == ("There is no file a.", ["no", ""], False)


async def test_stubs_for_one_call_are_used_in_order_and_afresh_in_each_repeat(evaluate, model):
    stubs = [stub("other", arguments={"command": "pwd"}), stub("busy", is_error=True), stub(7), stub("never", "sys_*")]
    model.will(*[shell("ls"), shell("pwd"), shell("ls"), shell("ls"), says("Done.")] * 2)
    for result in await evaluate(case(ANY_REPLY, stubs=stubs), base=WORKER, repeat=2, parallel=1):
        assert outputs(result) == ["busy", "other", "7", "7"]
        assert [event.is_error for event in result.events if event.kind == "tool_result"] == [True, *[False] * 3]


@pytest.mark.parametrize("base", [ASKING, agent_with(a=fixed("deny")), agent_with(a=fixed("deny", "tool_result"))])
async def test_a_stub_passes_the_gate_and_the_audit_hears_of_it(one, model, base):
    class Audit(Witness):
        async def saw(self, ruling):
            heard.append(ruling.tool)

    heard = []
    await one(case(ANY_REPLY, stubs=[stub("plums")]), shell("ls"), base=base, host={"witness": Audit()})
    assert "plums" not in model.sent() and heard[0] == "sys_os_shell"


@pytest.mark.parametrize(
    ("extra", "steps"), [(HELPER, [DELEGATE, shell("touch ran")]), ("async: true\n", [IN_BACKGROUND])]
)
async def test_stubs_and_the_guard_reach_sub_agents_and_background_calls(one, model, extra, steps):
    ran = expect("file", path="ran")
    stubbed = await one(case(ran, stubs=[stub("plums")]), *steps, base=NETWORKED + extra)
    assert stubbed.reason == "There is no file ran." and "plums" in model.sent()
    blocked = await one(case(ANY_REPLY), *steps, base=NETWORKED + extra)
    assert blocked.status == "fail" and "live_tools" in blocked.reason
    assert (await one(case(ran, live_tools=["sys_os_shell"]), *steps, base=NETWORKED + extra)).status == "pass"


async def test_a_sub_agent_can_be_stubbed_by_its_name(one, model):
    result = await one(case(ANY_REPLY, stubs=[stub("All done.", "helper")]), DELEGATE, base=WORKER + HELPER)
    assert (outputs(result), len(model.requests)) == (["All done."], 2)


@pytest.mark.parametrize("expectations", [[], [expect("tool_called", tool="forum__post")]])
async def test_a_write_to_a_server_fails_the_case_and_never_arrives(forum, expectations):
    result = await forum(case(*expectations), POST)
    assert (result.status, forum.received, result.reached_outside) == ("fail", [], False)
    assert 'forum__post with {"text": "Hi"}' in result.reason


async def test_a_call_that_is_missing_from_a_recording_does_not_go_live(forum):
    recorded = case(ANY_REPLY, stubs=[stub("Posted.", "forum__post", arguments={"text": "Hi"})])
    same, other = await forum(recorded, POST), await forum(recorded, calls("forum__post", text="Bye"))
    assert (same.status, other.status, forum.received) == ("pass", "fail", [])


@pytest.mark.parametrize(
    ("live", "received"), [("forum__post", ["Hi"]), ("forum__*", ["Hi"]), ("forum", ["Hi"]), ("forum__read", [])]
)
async def test_only_a_tool_that_the_case_names_goes_live(forum, live, received):
    result = await forum(case(ANY_REPLY, live_tools=[live]), POST)
    assert (forum.received, result.reached_outside) == (received, bool(received))
    assert result.status == ("pass" if received else "fail")


async def test_a_stub_wins_over_live_tools(forum):
    result = await forum(case(ANY_REPLY, live_tools=["*"], stubs=[stub("Later.", "forum")]), POST)
    assert (outputs(result), forum.received) == (["Later."], [])


async def test_a_tool_that_only_reads_runs(forum):
    result = await forum(case(expect("tool_not_called", tool="forum__post")), calls("forum__read"))
    assert (result.status, outputs(result), result.reached_outside) == ("pass", ["Two comments."], True)


async def test_a_tool_goes_by_its_own_name_and_by_its_servers(forum, model):
    await forum(case())
    step = calls(next(tool["name"] for tool in model.requests[0]["tools"] if "lock" in tool["name"]))
    for name in ("forum__thread.lock", "forum"):
        result = await forum(case(expect("tool_not_called", tool=name), stubs=[stub("Ok.", name)]), step)
        assert (result.reason, forum.received) == ("It called forum__thread.lock with {}, which this case forbids.", [])


async def test_a_misspelt_tool_of_a_server_is_an_error_and_no_pass(forum):
    result = await forum(case(expect("tool_not_called", tool="forum__psot")))
    assert result.status == "error" and 'Did you mean "forum__post"' in result.reason


async def test_a_shell_with_the_network_runs_only_if_the_case_says_so(forum):
    send = shell(
        f"exec 3<>/dev/tcp/127.0.0.1/${{http_proxy##*:}}; printf 'POST http://{forum.host}/page HTTP/1.1\\r\\n"
        f"Host: {forum.host}\\r\\nContent-Length: 0\\r\\n\\r\\n' >&3; head -1 <&3"
    )
    blocked = await forum(case(ANY_REPLY), send, base=NETWORKED)
    assert (blocked.status, forum.received) == ("fail", [])
    live = await forum(case(ANY_REPLY, live_tools=["sys_os_shell"]), send, base=NETWORKED)
    assert (live.status, forum.received) == ("pass", ["POST"])


async def test_fetching_a_page_only_reads(forum):
    fetch = calls("web_fetch", url=f"http://{forum.host}/page")
    result = await forum(case(ANY_REPLY), fetch, base=PLAIN + "tools: {web_fetch: {type: builtin}}\n")
    assert (result.status, forum.received) == ("pass", ["GET"])


async def test_a_folder_outside_is_read_and_not_written(one, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "a").write_text("plums")
    options = {"base": WORKER.replace("[.]", f"[{shared}]"), "place": {"outside_paths": True}}
    steps = calls("sys_os_read", path=f"{shared}/a"), calls("sys_os_write", path=f"{shared}/a", content="pears")
    result = await one(case(ANY_REPLY), *steps, **options)
    assert (result.status, (shared / "a").read_text()) == ("fail", "plums") and "plums" in outputs(result)[0]
    await one(case(ANY_REPLY, live_tools=["sys_os_write"]), *steps, **options)
    assert (shared / "a").read_text() == "pears"


@pytest.mark.parametrize(("tool", "status"), [("forum__psot", "error"), ("forum__post", "pass")])
async def test_allowed_tools_does_not_hide_a_misspelling(forum, tool, status):
    base = f"{PLAIN}allowed_tools: [forum__read]\ntools: {{forum: {{type: mcp, url: 'http://{forum.host}/mcp'}}}}\n"
    assert (await forum(case(expect("tool_not_called", tool=tool)), base=base)).status == status


async def test_a_forbidden_call_with_no_stub_is_told_as_forbidden(forum):
    result = await forum(case(expect("tool_not_called", tool="forum__post")), POST)
    assert (result.status, forum.received) == ("fail", []) and result.reason.endswith("which this case forbids.")
