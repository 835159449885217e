import socket

from runtime.spec.powers import powers_of
from runtime.spec.reader import read_agent
from tests.support.own_files import agent_with
from tests.support.script import calls

TOOLS = {"execute_python": {"type": "builtin"}}


def python(code, **options):
    return calls("execute_python", code=code, **options)


async def test_it_gives_what_is_printed_and_what_went_wrong(play):
    steps = [python("x = 6\nprint(x * 7, 'é')"), python("print('before')\nx"), python("print('a' * 10**7)")]
    waits = python("import time\nprint('begun')\ntime.sleep(60)", timeout=1)
    talk = await play(agent_with(tools=TOOLS), *steps, waits, "Done.")
    assert talk.outcomes == ["ran", "failed", "ran", "failed"]
    first, second, _, last = (result.output for result in talk.results)
    assert first == "42 é\n"
    assert second.startswith("before\n")
    assert "NameError" in second
    assert last.endswith("[stopped after 1 seconds]")


async def test_it_is_confined(play, workspace):
    (outside := workspace.parent / "private.txt").write_text("private")
    source = "---\nname: a\ntools: [execute_python]\n---\nCompute."
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connects = f"import socket\nsocket.create_connection({listener.getsockname()}, 2)"
        steps = map(python, ["open('made', 'w')", f"open({str(outside)!r})", connects])
        talk = await play(source, *steps, "Done.")
    assert talk.outcomes == ["ran", "failed", "failed"]
    assert (workspace / "made").exists()


async def test_without_os_env_it_only_reads(play, workspace):
    (workspace / "there").touch()
    talk = await play(agent_with(tools=TOOLS), python("open('there')"), python("open('made', 'w')"), "Done.")
    assert talk.outcomes == ["ran", "failed"]


async def test_ask_on_os_tools_asks_first(talk, model):
    model.will(python("print(1)"))
    asking = talk(agent_with(tools=TOOLS, policies={"ask": {"handler": "ask_on_os_tools"}}))
    asking.start()
    await asking.log.until(lambda: asking.log.transcript.waiting or asking.events("tool_result"))
    assert not asking.events("tool_result")
    asking.running.stop()
    await asking.running.ended


def test_the_card_shows_a_program_and_no_contact():
    lines = {(power.topic, power.line) for power in powers_of(read_agent(agent_with(tools=TOOLS)).runnable())}
    assert lines == {("Reads", "Any file in its workspace"), ("Runs", "Python code that it writes, inside a sandbox")}
