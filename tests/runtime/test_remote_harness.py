"""A remote harness, and through it what all unmetered harnesses share."""

import asyncio
import json
import random

import pytest

from authoring.builder.trial import try_out
from runtime.events import EVENT, PolicyAdded
from runtime.harnesses.outside.retelling import NO_RESULT
from runtime.log import Log
from runtime.tools.tool import ToolFailed
from tests.support.script import calls, says
from tests.support.stand_in_service import done, script, serving, text

ON = {"outside_harnesses": ["remote"]}
PIXEL = "iVBORw0KGgo="


@pytest.fixture
def service():
    with serving() as server:
        yield server


@pytest.fixture
def remote(talk, service):
    def begin(more="", settings=ON, private_hosts=("127.0.0.1",), **options):
        source = f"name: far\nprompt: Be brief.\nexecutor: {service.executor}\n{more}"
        return talk(source, settings=settings, private_hosts=private_hosts, **options)

    return begin


def call(call_id, arguments="{}", name="look"):
    return {"type": "tool_call_end", "toolCallId": call_id, "toolName": name, "toolArgs": arguments}


def result(call_id, content="ok"):
    return {"type": "tool_call_result", "toolCallId": call_id, "content": content}


def fixed(action, phase):
    return {"handler": "make_fixed_action_callable", "factory_params": {"action": action}, "on": [phase]}


def guarded(action, phase):
    return f"policies: {json.dumps({'guard': fixed(action, phase)})}\n"


async def test_text_calls_and_images_show_and_no_key_or_spend_is_involved(remote, service, model):
    chat = remote()
    pieces = [{"type": "tool_call_args", "toolCallId": "a", "toolArgs": piece} for piece in ('{"path"', ': "x"}')]
    start = {"type": "tool_call_start", "toolCallId": "a", "toolName": "read file"}
    image = {"type": "image", "imageData": PIXEL, "imageMediaType": "image/png"}
    noise = [{"raw": ": ping\n\ndata: {broken\n\ndata: [1]\n\n"}, {"type": "new"}]
    steps = script(text("One "), start, *pieces, call("a", "", ""), result("a"), image, *noise, text("two"), done())
    assert (await chat.turn(steps)).status == "done"
    assert chat.reply == "One two"
    assert [(c.name, c.arguments) for c in chat.events("tool_call")] == [("read_file", {"path": "x"}), ("image", {})]
    assert (chat.results[0].output, chat.results[1].images[0].data) == ("ok", PIXEL)
    [(_, body, headers)] = service.seen
    assert body == {"message": steps, "systemPrompt": "Be brief.", "model": "theirs", "runId": body["runId"]}
    assert not {"authorization", "x-api-key"} & {name.lower() for name in headers}
    assert not chat.events("usage")
    assert not model.requests


async def test_the_session_id_survives_a_restart_and_a_fork_gets_the_history_instead(remote, service):
    chat = remote()
    await chat.turn("first")
    await chat.restart()
    await chat.turn("second")
    chat.log = Log("a fork", chat.log.events)
    await chat.turn("third")
    first, second, third = service.sent()
    assert ("sessionId" in first, second["sessionId"], "sessionId" in third) == (False, "s-1", False)
    assert second["message"] == "second"
    assert "assistant: Heard: second" in third["message"]


async def test_stop_cancels_the_run_and_closes_its_call(remote, service):
    chat = remote()
    chat.start(script(call("a"), {"wait": True}))
    await chat.wait_for("tool_call")
    chat.running.stop()
    assert (await chat.running.ended).status == "cancelled"
    assert service.sent("/cancel") == [{"runId": service.sent()[0]["runId"]}]
    assert "unknown" in chat.results[0].output
    assert (await chat.turn("again")).status == "done"


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ({"type": "error", "error": "out of tea"}, "failed: out of tea"),
        ({"raw": 'data: {"type": "do'}, "closed its stream before it had finished"),
        ({"raw": "x" * 1024, "times": 4200}, "a line of more than 4,194,304 bytes"),
        ({"raw": f"data: {json.dumps(text('x' * 2000))}\n", "times": 501}, "a reply of more than 1,000,000"),
        (done("x" * 501), "a session id that cannot be kept"),
    ],
)
async def test_a_bad_ending_fails_the_turn_and_keeps_what_was_said(remote, last, reason):
    chat = remote()
    ended = await chat.turn(script(text("So far"), last))
    assert (ended.status, reason in ended.reason) == ("failed", True)
    assert chat.reply.startswith("So far")


@pytest.mark.parametrize(
    ("answer", "reason"), [((307, "text/plain"), "status 307"), ((200, "text/html"), "other than")]
)
async def test_another_kind_of_answer_is_named_and_no_redirect_is_followed(remote, service, answer, reason):
    assert reason in (await remote().turn(script({"answer": answer}))).reason
    assert not service.sent("/elsewhere")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"settings": {}}, "so it is off"),
        ({"private_hosts": ()}, "a private address"),
        (
            {"settings": ON | {"policies": {"p": {"handler": "ask_on_os_tools"}}}},
            'The server\'s policy "p" checks tools',
        ),
        ({"more": guarded("deny", "request")}, "Denied by"),
    ],
)
async def test_it_is_not_contacted_unless_all_is_in_order(remote, service, options, reason):
    assert reason in (await remote(**options).turn()).reason
    assert not service.seen


@pytest.mark.parametrize("reported", [call("a"), text("No calls to report.")])
async def test_a_policy_that_is_added_later_and_cannot_be_enforced_stops_it(remote, service, reported):
    chat = remote()
    chat.start(script(text("Hm"), {"wait": True}, reported, done()))
    await chat.wait_for("text")
    chat.log.append(PolicyAdded(name="late", policy=fixed("deny", "tool_call")))
    service.cancelled.set()
    assert 'policy "late" checks tools' in (await chat.running.ended).reason
    assert 'policy "late" checks tools' in (await chat.turn()).reason
    assert len(service.sent()) == 1


async def test_a_policy_on_replies_that_is_added_later_checks_the_rest(remote, service):
    chat = remote()
    chat.start(script(text("Hm"), {"wait": True}, text("Forbidden"), done()))
    await chat.wait_for("text")
    chat.log.append(PolicyAdded(name="late", policy=fixed("deny", "response")))
    service.cancelled.set()
    assert ((await chat.running.ended).status, chat.reply) == ("denied", "Hm")


@pytest.mark.parametrize(("kind", "tool"), [("agent", "sys_session_send"), ("handoff", "sys_handoff")])
async def test_a_parents_policy_checks_its_reply(play, service, kind, tool):
    source = f"name: boss\nprompt: Lead.\n{guarded('deny', 'response')}"
    source += f"tools: {{far: {{type: {kind}, description: Helps., executor: {service.executor}}}}}"
    step = calls(tool, agent="far", **({"args": "count"} if kind == "agent" else {}))
    chat = await play(source, step, settings=ON, private_hosts=["127.0.0.1"])
    assert len(service.sent()) == 1
    assert not any("Heard" in event.model_dump_json() for event in chat.log.events)


async def test_a_builders_trial_does_not_contact_it(remote, service):
    chat = remote()
    with pytest.raises(ToolFailed, match="network is off"):
        await try_out(chat.agent.spec, "Hi", chat.log, chat.host)
    assert not service.seen


async def test_a_denied_reply_is_never_stored(remote):
    chat = remote(guarded("deny", "response"))
    assert (await chat.turn("hello")).status == "denied"
    assert not chat.events("text")


async def test_a_reply_waits_for_approval_through_a_restart_and_is_not_asked_for_again(remote, service):
    chat = remote(guarded("ask", "response"))
    chat.start(script(text("One"), call("a"), result("a"), text("Two"), done("s")))
    question = await chat.wait_for("approval_requested")
    await chat.restart()
    assert not chat.reply
    chat.log.answer(question.id, allow=True)
    assert (await chat.running.ended).status == "done"
    assert (chat.reply, len(service.sent())) == ("One\n\nTwo", 1)


async def test_the_installations_model_judges_for_a_prompt_policy(remote, service, model):
    model.will(says('{"reason": "Rude.", "result": "DENY"}'))
    ended = await remote("policies: {polite: {type: prompt, prompt: Be polite., on: [request]}}").turn()
    assert (ended.status, "Rude." in ended.reason, service.seen) == ("denied", True, [])


async def test_a_secret_is_masked_even_when_it_arrives_in_pieces(remote):
    chat, secret = remote(secrets={"TOKEN": "hunter2-hunter2"}), "hunter2-hunter2"
    letters = map(text, f"{'a' * 85} {secret} {'b' * 90}")
    await chat.turn(script(*letters, call("a", json.dumps({"key": secret})), result("a", secret), done()))
    assert chat.reply == f"{'a' * 85} [secret TOKEN] {'b' * 90}"
    assert (chat.events("tool_call")[0].arguments["key"], chat.results[0].output) == ("[secret TOKEN]",) * 2


async def test_it_serves_as_a_sub_agent_and_takes_over_a_conversation(play, service):
    source = "name: boss\nprompt: Lead.\ntools:\n" + "".join(
        f"  {name}: {{type: {name}, description: Helps., executor: {service.executor}}}\n"
        for name in ("agent", "handoff")
    )
    steps = calls("sys_session_send", agent="agent", args="count"), calls("sys_handoff", agent="handoff")
    chat = await play(source, *steps, settings=ON, private_hosts=["127.0.0.1"])
    assert (chat.ended.status, chat.results[0].output) == ("done", "Heard: count")
    assert "user: Go" in service.sent()[1]["message"]
    await chat.turn("more")
    assert (chat.reply, service.sent()[2]["sessionId"]) == ("Heard: more", "s-1")


async def test_a_call_that_gets_no_result_does_not_hide_the_answer(remote):
    chat = remote()
    await chat.turn(script(call("a"), text("Answer"), done()))
    assert (chat.results[0].output, chat.log.transcript.history[-1].text) == (NO_RESULT, "Answer")


async def test_any_order_of_events_leaves_a_history_that_can_be_stored_and_sent_to_a_model(remote):
    chance = random.Random(7)
    odd = ["", "[1]", '{"a": NaN}', '{"a": "\ud800"}', '{"a":' * 199 + "1" + "}" * 199, {"a": 1}, 5, None, "\ud800"]

    def step():
        call_id, value = chance.choice(["a", "b", "c", None]), chance.choice(odd)
        image = {"type": "image", "imageData": value, "imageMediaType": chance.choice(["image/png", value])}
        return chance.choice([text(value), image, *[call(call_id, value, value), result(call_id, value)] * 3])

    chats = [remote() for _ in range(4)]
    endings = await asyncio.gather(*(chat.turn(script(*(step() for _ in range(80)), done())) for chat in chats))
    assert {ended.status for ended in endings} == {"done"}
    for chat in chats:
        history = Log("again", [EVENT.validate_json(e.model_dump_json()) for e in chat.log.events]).transcript.history
        ids = [{part.id for part in entry.parts if not isinstance(part, str)} for entry in history] + [set()]
        assert all(ids[at] == ids[at + 1] for at, entry in enumerate(history) if entry.role == "assistant")
