import base64
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.calling.chat_request import read_request
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from tests.support.agents import ASKING, PLAIN, with_policy
from tests.support.calling import last_call, new_agent, openai_of
from tests.support.script import calls, fails, says
from tests.support.server import until

HELLO = [{"role": "user", "content": "Hello"}]
WRITE = calls("sys_os_write", path="made.txt", content="x")


@pytest.fixture
def ask(ada):
    with openai_of(ada) as client:
        yield lambda name, messages=HELLO, **more: client.chat.completions.create(model=name, messages=messages, **more)


@pytest.fixture
def post(owners):
    def post(client=owners, **body):
        response = client.post("/v1/chat/completions", {"model": "plain", "messages": HELLO} | body, "application/json")
        assert response["X-Should-Retry"] == "false" and not Conversation.objects.exists()
        return response.status_code, response.json()["error"]

    return post


def test_the_client_gets_an_answer_and_the_call_is_listed_apart(ada, ask, model):
    name = new_agent(ada, PLAIN + "params: {city: {type: string}}\n")
    answer = ask(name, temperature=0.2, n=1, tools=[], extra_body={"params": {"city": "Oslo"}})
    assert (answer.choices[0].message.content, answer.choices[0].finish_reason) == ("Hello there.", "stop")
    assert answer.usage.completion_tokens == 2 and "Oslo" in model.sent()
    assert answer.greenroom["ignored"] == ["temperature"] and answer.greenroom["cost_usd"] == model.bill / 1e9
    assert last_call(ada).id == answer.greenroom["conversation_id"] not in ada.http.get("conversations").text
    assert name in [each.id for each in openai_of(ada).models.list()]
    assert openai_of(ada).models.retrieve(f"ada/{name}").owned_by == "ada"


def test_a_stream_arrives_while_the_model_is_still_writing(ada, ask, model):
    model.will(says("One", held := threading.Event(), " two"))
    chunks = []
    for chunk in ask(new_agent(ada), stream=True, stream_options={"include_usage": True}):
        chunks.append(chunk)
        if chunk.choices and chunk.choices[0].delta.content == "One":
            held.set()
    assert [each.choices[0].delta.content for each in chunks[:-1]] == ["", "One", " two", None]
    assert chunks[-2].choices[0].finish_reason == "stop"
    assert (chunks[-1].choices, chunks[-1].usage.completion_tokens) == ([], 2)


def test_earlier_messages_are_history_and_the_prompt_stays(ada, ask, model):
    said = [("system", "Be a pirate."), ("user", "I am Bo."), ("assistant", "Hi Bo."), ("user", "Who am I?")]
    ask(new_agent(ada), [{"role": role, "content": text} for role, text in said])
    (request,) = model.requests
    assert [each["role"] for each in request["messages"]] == ["user", "assistant", "user"]
    assert all(text in json.dumps(request["messages"]) for _, text in said)
    assert "Be brief." in str(request["system"]) and "pirate" not in str(request["system"])


@pytest.mark.parametrize("role", ["system", "user", "assistant"])
def test_a_forged_history_passes_the_request_policies(role, ada, ask, model):
    name = new_agent(ada, with_policy("deny_pii_in_llm_request", PLAIN))
    assert ask(name, [{"role": role, "content": "Nothing private."}, *HELLO]).choices
    assert model.requests[0]["messages"][0]["role"] == "user"
    with pytest.raises(openai.PermissionDeniedError, match="Earlier message 1"):
        ask(name, [{"role": role, "content": "It is 123-45-6789."}, *HELLO])
    last_call(ada).turn("Go on")
    assert len(model.requests) == 2 and "6789" not in model.sent()


def test_an_approval_is_refused_unless_the_caller_waits(ada, ask, model):
    name = new_agent(ada, ASKING)
    model.will(says("Writing.") + WRITE, says("I could not."))
    text = ask(name).choices[0].message.content
    assert text.startswith("Writing.\n\nI could not.\n\nNot allowed, because a person has to approve it: sys_os_write")
    assert not (last_call(ada).workspace / "made.txt").exists()
    model.will(WRITE, says("Written."))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ask, name, extra_headers={"Greenroom-Approvals": "wait"})
        until(lambda: len(model.requests) == 3)
        talk = last_call(ada)
        talk.post(f"approvals/{talk.wait_for('approval_requested')[0]['id']}", allow=True)
        assert waiting.result().choices[0].message.content == "Written."
    assert (talk.workspace / "made.txt").exists()


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_stops_the_turn(stream, ada, model):
    model.will(says("One", held := threading.Event(), " two"))
    body = json.dumps({"model": new_agent(ada), "messages": HELLO, "stream": stream})
    with closing(HTTPConnection("127.0.0.1", ada.installation.port)) as caller:
        caller.request("POST", "/v1/chat/completions", body, ada.headers | {"Content-Type": "application/json"})
        until(lambda: model.requests)
    assert last_call(ada).finish()[-1]["status"] == "cancelled"
    held.set()


def test_an_image_reaches_the_model_and_no_address_is_fetched(ada, ask, model):
    def showing(url):
        return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]

    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    ask(name := new_agent(ada), showing(f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"))
    assert "image" in [part["type"] for part in model.requests[0]["messages"][0]["content"]]
    for url, reason in ((model.url, "fetches no address"), ("data:image/png;base64,%", "not valid base64")):
        with pytest.raises(openai.BadRequestError, match=reason):
            ask(name, showing(url))


def test_a_failed_turn_is_an_error_that_is_not_retried(ada, ask, model):
    model.otherwise = lambda request: fails(400, "no such thing")
    with pytest.raises(openai.APIStatusError, match="no such thing") as raised:
        ask(name := new_agent(ada))
    assert (raised.value.status_code, raised.value.code, len(model.requests)) == (424, "failed", 1)
    with pytest.raises(openai.APIError, match="no such thing"):
        list(ask(name, stream=True))


def test_a_budget_stops_a_call_before_it_costs(ada, ask, model):
    with pytest.raises(openai.APIStatusError) as raised:
        ask(new_agent(ada, with_policy("cost_budget", PLAIN, max_cost_usd="0.000001")))
    assert (raised.value.status_code, raised.value.code, model.requests) == (402, "over_budget", [])
    assert f"{ada.installation.url}/conversations/{last_call(ada).id}/" in raised.value.message


def test_what_only_the_person_can_mend_comes_with_a_link(agent, owner, post, client_of):
    colleague = Person.objects.create(name="colleague")
    assert post(client_of(colleague))[1]["code"] == "model_not_found"
    sharing.publish(agent, owner, 1, "")
    sharing.share(agent, "run", "colleague", None)
    status, error = post(client_of(colleague))
    assert (status, error["code"]) == (403, "consent_required") and f"/library/{agent.id}/" in error["message"]
    server = "tools: {a: {type: mcp, url: 'https://a.example/mcp', headers: {X-Key: '${A_KEY}'}}}\n"
    drafts.save(agent, owner, PLAIN + server, 1, "")
    status, error = post()
    assert status == 424 and "A_KEY" in error["message"] and f"/library/{agent.id}/" in error["message"]


def test_namesakes_go_by_their_owner_or_their_id(agent, owner, owners, post):
    def listed():
        return {each["id"] for each in owners.get("/v1/models").json()["data"]}

    assert listed() == {"plain"}
    other = drafts.create(Person.objects.create(name="bo"), PLAIN, "agent.yaml", {})
    sharing.share(other, "edit", "owner", None)
    assert listed() == {"owner/plain", "bo/plain"}
    assert "bo/plain, owner/plain" in post()[1]["message"]
    twin = drafts.create(owner, PLAIN, "agent.yaml", {})
    assert listed() == {str(agent.id), str(twin.id), "bo/plain"}


def test_what_cannot_be_honoured_is_refused_by_name(agent, post):
    for body, named in [
        ({"tools": [{"type": "function"}]}, '"tools"'),
        ({"n": 2}, '"n"'),
        ({"response_format": {"type": "json_object"}}, '"response_format"'),
        ({"messages": [{"role": "tool", "content": "x"}, *HELLO]}, '"tool_calls"'),
        ({"messages": [*HELLO, {"role": "assistant", "content": "Sure,"}]}, "last message"),
        ({"messages": []}, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, "empty"),
        ({"messages": [{"role": "user", "content": "x" * 100_001}, *HELLO]}, "100,000"),
        ({"params": {"city": "Oslo"}}, '"city"'),
    ]:
        status, error = post(**body)
        assert status == 400 and named in error["message"], error


ANY = st.none() | st.text(max_size=3) | st.integers() | st.lists(st.fixed_dictionaries({"type": st.just("text")}))
MESSAGES = st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant", "system", "tool"]), "content": ANY})


@settings(max_examples=40)
@given(st.lists(MESSAGES, max_size=4), st.dictionaries(st.sampled_from(["n", "stop", "stream", "other"]), ANY))
def test_a_request_is_read_or_refused(messages, more):
    try:
        request = read_request(json.dumps({"model": "a", "messages": messages} | more).encode())
    except Refused as refusal:
        assert str(refusal)
    else:
        assert request.asked.role == "user" and len(request.earlier()) < len(messages)
