"""The same promises on every harness. `make harness-table` writes the docs' table from this suite's results."""

import asyncio
import contextlib
import json
import re
import threading
from pathlib import Path

import psutil
import pytest

from runtime import money
from runtime.harnesses import confined
from runtime.harnesses.vendors import VENDORS
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog, providers_in
from runtime.sandbox.grants import Place
from tests.support.attachments import drawing, images_in, turn_with
from tests.support.caching import assert_each_builds_on_the_last, assert_share_prompt_and_tools
from tests.support.harnesses import installed
from tests.support.mcp_agents import MOCK, mock, offer, picture
from tests.support.processes import command_of, descendants, is_alive, name_of
from tests.support.script import calls, fails, numbers, says, shell
from tests.support.scripted_model import KEY
from tests.support.talk import Talk
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MODELS = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-5.4"}
DIALECTS = {"api": list(MODELS)} | {name: list(vendor.wires) for name, vendor in VENDORS.items()}
on_each_harness = pytest.mark.parametrize(("harness", "dialect"), [(name, d[0]) for name, d in DIALECTS.items()])
on_each_dialect = pytest.mark.parametrize(("harness", "dialect"), [(n, d) for n in DIALECTS for d in DIALECTS[n]])

PROMPT = 'Be brief. Say "größe" {env:HOME} $1.'
SHELL = {"os_env": {"sandbox": {"write_paths": ["."]}}}
NO_SHELL = {
    "no": {"handler": "make_fixed_action_callable", "factory_params": {"action": "deny", "on_tools": ["sys_os_shell"]}}
}
ASKING = SHELL | {"policies": {"ask": {"handler": "ask_on_os_tools"}}}


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def started():
    """The processes of this test, without the servers that others share."""
    before = descendants()
    return lambda: descendants() - before


@pytest.fixture
async def talk(harness, dialect, model, workspace, started):
    catalog, talks = Catalog(providers_in(model.environment(dialect)), None), []
    folder = None if harness == "api" else installed(harness)

    def begin(*steps, secrets=None, **keys):
        model.will(*steps)
        executor = {"harness": harness, "model": MODELS[dialect]} | keys.pop("executor", {})
        source = json.dumps({"name": "same", "prompt": PROMPT, "executor": executor, **keys})
        results = workspace.parent / "results"
        talks.append(
            Talk(source, Host(catalog, MemoryLedger(), Place(workspace), results, secrets or {}, harnesses=folder))
        )
        return talks[-1]

    yield begin
    for each in talks:
        await each.agent.close()
    await catalog.close()
    assert not started()


def sandboxes():
    """Those that hold a harness."""
    return {child.pid for child in psutil.Process().children() if "/opt/harness" in command_of(child)}


def sent(request):
    return json.dumps(request, ensure_ascii=False)


def quoted(text):
    return sent(text)[1:-1]


def offered(request):
    tools = request.get("tools", []) + [tool for item in request.get("input", []) for tool in item.get("tools", [])]
    flat = [inner for tool in tools for inner in tool.get("tools", [tool])]
    return [tool.get("function", tool).get("name", tool.get("type")) for tool in flat]


@on_each_dialect
async def test_hello(talk, model, harness, dialect):
    """It streams, with the agent's prompt, no tool of its own and no call of its own. Commands stay text."""
    halfway = threading.Event()
    chat = talk(says("Hel", halfway, "lo."), says("Again."))
    chat.start("/help @/etc/passwd")
    assert (await chat.wait_for("text")).text == "Hel"
    halfway.set()
    assert (await chat.running.ended).status == "done" and chat.reply == "Hello."
    running = sandboxes()
    assert len(running) == (harness != "api")
    assert (await chat.turn("!touch x")).status == "done" and chat.reply == "Again."
    first, second = model.requests
    assert first["model"] == MODELS[dialect] and not offered(first)
    assert quoted(PROMPT) in sent(first) and "/help @/etc/passwd" in sent(first) and "/bin/sh" not in sent(first)
    assert sent(second).count("Hello.") == 1 and "!touch x" in sent(second)
    assert sandboxes() == running and chat.log.transcript.spent == model.bill


@on_each_dialect
async def test_tools(talk, model, workspace):
    """Parallel calls run in the agent's sandbox, and a long result reaches the model whole."""
    both = says("Working.") + shell("echo one > a; echo $((40 + 2))-done") + shell("seq 100000 104200")
    chat = talk(both, calls("sys_os_read", path="missing"), says("Done."), **SHELL)
    chat.start()
    await chat.wait_for("tool_call")
    running = sandboxes()
    assert (await chat.running.ended).status == "done" and chat.reply == "Working.Done."
    assert chat.outcomes == ["ran", "ran", "failed"] and (workspace / "a").read_text() == "one\n"
    assert [call.name for call in chat.events("tool_call")] == ["sys_os_shell", "sys_os_shell", "sys_os_read"]
    assert all(name.rpartition("sys_")[2].startswith("os_") for name in offered(model.requests[0]))
    last = sent(model.requests[-1])
    assert "42-done" in last and all(str(n) in last for n in range(100000, 104201)) and "No such file" in last
    assert len(model.requests) == 3 and sandboxes() == running


@on_each_harness
async def test_mcp(talk, model, workspace):
    """A server's tools work whatever their names, and their images reach the model."""
    workspace.mkdir()
    offer(workspace, {name: {"type": "object"} for name in ("reply", "orders-find", "orders_find", "x" * 70)})
    image = picture(size=(40, 40))
    chat = talk(calls("m__reply", content=[image]), tools={"m": mock()}, files={"mock.py": MOCK}, **{"async": False})
    model.otherwise = lambda request: (
        sum((calls(name) for name in offered(request) if "reply" not in name), says())
        if len(model.requests) == 2
        else says("Done.")
    )
    assert (await chat.turn()).status == "done" and chat.outcomes == ["ran"] * 4
    assert len({call.name for call in chat.events("tool_call")}) == 4 and image["data"] in sent(model.requests[1])
    assert all(len(name) <= 64 for name in offered(model.requests[0]))


@on_each_harness
async def test_history(talk, model):
    """The model gets the log's history: a reply as a policy changed it, and a summary once the window is full."""
    code = 'def redact(event):\n    return {"result": "ALLOW", "data": event["data"].replace("4471", "****")}\n'
    keys = {"files": {"guards.py": code}, "policies": {"redact": {"handler": "guards.redact", "on": ["response"]}}}
    steps = says("The PIN is 4471."), says("Full.", input_tokens=99_000), says("A summary."), says("Done.")
    chat = talk(*steps, executor={"context_window": 100_000}, **keys)
    for text in ("Long ago. " * 6000, "Second", "Third"):
        assert (await chat.turn(text)).status == "done"
    _, second, _, last = map(sent, model.requests)
    assert "The PIN is ****." in second and "is 4471" not in second
    assert "A summary." in last and "Third" in last and "Long ago." not in last and chat.reply == "Done."


@on_each_harness
async def test_repeats(talk, model):
    """Calls that repeat and keep failing all run. The harness's own guards against loops stay out of the way."""
    again = calls("sys_os_read", path="missing")
    chat = talk(again + again, *[again] * 4, says("It is gone."), **SHELL)
    chat.start()
    await chat.wait_for("tool_call")
    running = sandboxes()
    assert (await chat.running.ended).status == "done" and chat.outcomes == ["failed"] * 6
    assert sent(model.requests[-1]).count("No such file") == 6 and sandboxes() == running


@on_each_dialect
async def test_image(talk, model):
    """A picture in a tool's result reaches the model as a picture."""
    image = picture()
    chat = talk(calls("m__reply", content=[image]), says("Black."), tools={"m": mock()}, files={"mock.py": MOCK})
    assert (await chat.turn()).status == "done"
    last = sent(model.requests[1])
    assert f'"data": "{image["data"]}"' in last or f'"data:image/png;base64,{image["data"]}"' in last


@on_each_dialect
async def test_attachments(talk, model):
    """Attached images and texts reach the model, with a first message and with later ones."""
    chat = talk()
    for files in ({"a.png": drawing()}, {"b.txt": b"Kettles: 17 days."}, {"c.png": drawing((9, 9))}):
        assert (await turn_with(chat, files, f"About {next(iter(files))}")).status == "done"
    assert [len(images_in(request)) for request in model.requests] == [1, 1, 2]
    assert [sent(model.requests[-1]).count(text) for text in ("17 days", "About a.png", "About c.png")] == [1, 1, 1]


@on_each_harness
async def test_deny(talk, model, workspace):
    """A denied call has no effect. Nor has a call to a tool of the vendor's own."""
    own = calls("Bash", command="touch x") + calls("bash", command="touch x") + calls("terminal", command="touch x")
    chat = talk(shell("touch x"), own, says("I may not."), **SHELL, policies=NO_SHELL)
    assert (await chat.turn()).status == "done" and chat.outcomes == ["refused"] * 4
    assert not (workspace / "x").exists() and "Denied by the policy" in sent(model.requests[1])


@on_each_harness
async def test_ask(talk, model, workspace, monkeypatch):
    """A call waits for the person. In a long wait the harness is ended, and the answer starts it again."""
    chat = talk(shell("echo x >> x"), shell("echo y >> y; echo $((6 * 7))-ran"), says("Done."), **ASKING)
    chat.start()
    first = await chat.wait_for("approval_requested")
    await asyncio.sleep(0.5)
    assert not (workspace / "x").exists() and len(model.requests) == 1
    monkeypatch.setattr(confined, "PATIENCE_SECONDS", 0.5)
    chat.log.answer(first.id, allow=True)
    second = await chat.wait_for("approval_requested", 2)
    await eventually(lambda: not sandboxes())
    chat.log.answer(second.id, allow=True)
    assert (await chat.running.ended).status == "done" and "42-ran" in sent(model.requests[2])
    assert (workspace / "x").read_text() + (workspace / "y").read_text() == "x\ny\n"


@on_each_dialect
async def test_budget(talk, model):
    """A turn that would loop for ever stops within its budget, to the last token."""
    model.otherwise = lambda request: says(*numbers(1, 300)) + shell(f"echo {len(model.requests)}")
    chat = talk(**SHELL, policies={"cap": {"handler": "cost_budget", "factory_params": {"max_cost_usd": 0.25}}})
    assert (await chat.turn()).status == "over_budget" and len(model.requests) > 5
    assert chat.log.transcript.spent == model.bill <= money.from_usd(0.25)
    assert not sandboxes()


@on_each_harness
async def test_stop(talk, model, workspace, started):
    """Stop ends a running command, and the next message works."""
    chat = talk(shell("touch began; sleep 60; touch late"), says("Here."), **SHELL)
    chat.start()
    await eventually((workspace / "began").exists)
    chat.running.stop()
    assert (await chat.running.ended).status == "cancelled" and not sandboxes()
    assert "sleep" not in map(name_of, started())
    assert (await chat.turn("Carry on")).status == "done" and chat.reply == "Here."


@on_each_dialect
async def test_resume(talk, model, workspace):
    """After a restart the model has the whole history, and a waiting approval runs its call once."""
    chat = talk(says("Noted."), shell("echo x >> x; echo $((6 * 7))-ran"), says("Done."), says("7731."), **ASKING)
    await chat.turn("The order is 7731")
    chat.start("Ship it")
    approval = await chat.wait_for("approval_requested")
    await chat.restart()
    chat.log.answer(approval.id, allow=True)
    assert (await chat.running.ended).status == "done" and (workspace / "x").read_text() == "x\n"
    assert (await chat.turn("Which order?")).status == "done"
    last = sent(model.requests[-1])
    said = ["The order is 7731", "Noted.", "Ship it", "42-ran", "Done.", "Which order?"]
    assert [last.count(text) for text in said] == [1] * 6 and sorted(said, key=last.index) == said


@on_each_harness
async def test_sub_agent(talk, model, harness, workspace):
    """It works as the sub-agent of an `api` agent, under that agent's policies."""
    child = {"type": "agent", "prompt": "You help.", "executor": {"harness": harness}, **SHELL}
    send = calls("sys_session_send", agent="helper", args="Look", title="kept")
    steps = send, shell("touch x"), says("It is 42."), says("Done.")
    chat = talk(*steps, **SHELL, tools={"helper": child}, executor={"harness": "api"}, policies=NO_SHELL)
    assert (await chat.turn()).status == "done" and "It is 42." in chat.results[0].output
    assert len(sandboxes()) == (harness != "api") and not (workspace / "x").exists()
    assert chat.log.transcript.spent == model.bill


@on_each_harness
async def test_no_key(talk, model, workspace, started):
    """No process in a sandbox has the key, a way out, or Greenroom's files. The harness's folder is empty."""
    chat = talk(shell("touch marker; env"), says("Done."), **SHELL)
    assert (await chat.turn()).status == "done" and KEY not in chat.results[0].output
    inside = started() - set(psutil.Process().children())
    assert inside and (model.last_headers.get("X-Api-Key") or model.last_headers["Authorization"]).endswith(KEY)
    for process in inside:
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError):
            assert KEY not in str(process.cmdline())
            assert re.findall(r"(\w+):", Path(f"/proc/{process.pid}/net/dev").read_text()) == ["lo"]
    for pid in sandboxes():
        harness = psutil.Process(pid).children()[0].children()[0]
        root = Path(f"/proc/{harness.pid}/root")
        assert KEY not in str(harness.environ()) and not list((root / "workspace").iterdir())
        assert not [path for path in (root / "tmp").rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
        assert not (root / Path(__file__).relative_to("/")).exists()


@on_each_harness
async def test_nothing_left(talk, model, started):
    """A failed turn says why, a killed harness is replaced, and closing leaves no process."""
    chat = talk(fails(400, "no such thing"), says("One."), says("Two."))
    ended = await chat.turn()
    assert ended.status == "failed" and "no such thing" in ended.reason and not chat.reply and not sandboxes()
    await chat.turn()
    for pid in sandboxes():
        psutil.Process(pid).kill()
    assert (await chat.turn()).status == "done" and chat.reply == "Two." and len(model.requests) == 3
    running = started()
    await chat.agent.close()
    assert not any(map(is_alive, running))


@on_each_dialect
async def test_caching(talk, model):
    """Requests build on each other, and conversations share a cached prompt."""
    chat = talk(shell("echo a"), says("One."), says("Two."), says("Three."), **SHELL)
    await chat.turn()
    await chat.turn("More")
    assert_each_builds_on_the_last(model.requests)
    await talk(**SHELL).turn("Another conversation")
    assert_share_prompt_and_tools(model.requests[0], model.requests[-1])
    assert "prompt_cache_key" not in model.requests[-1]
