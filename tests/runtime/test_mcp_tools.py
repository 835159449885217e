"""Awkward names, schemas and results, in both dialects."""

import base64
import json
import re

import pytest
from starlette.responses import JSONResponse

from runtime.tools.schemas import portable
from runtime.tools.validation import fault_in
from tests.support.mcp_agents import agent_with, mock, offer, picture, serving
from tests.support.policies import fixed, policy
from tests.support.script import Step, calls, says

DONE = says("Done.")
OBJECT, TEXT = {"type": "object"}, {"type": "string"}
NAMES = ["orders.find", "orders_find", "größe/prüfen", "x" * 79 + "a", "x" * 79 + "b", "search"]
NODE = {"type": "object", "properties": {"name": TEXT, "next": {"$ref": "#/$defs/node"}}}
SCHEMAS = {
    "ref": OBJECT | {"properties": {"node": {"$ref": "#/$defs/node"}}, "$defs": {"node": NODE}},
    "either": OBJECT | {"anyOf": [{"properties": {key: TEXT}, "required": [key]} for key in ("id", "email")]},
    "bare": OBJECT,
    "list": OBJECT | {"properties": {"items": {"type": "array"}}},
}
both_dialects = pytest.mark.parametrize("dialect", ["anthropic", "openai"])


def accepted_tools(request):
    """The tools of a request, held to the rules of the strictest provider."""
    tools = [tool.get("function", tool) for tool in request["tools"]]
    assert len({tool["name"] for tool in tools}) == len(tools)
    for tool in tools:
        schema = tool.get("parameters") or tool["input_schema"]
        assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", tool["name"])
        assert schema["type"] == "object" and "properties" in schema
        assert not schema.keys() & {"anyOf", "oneOf", "allOf"}
        assert "$ref" not in json.dumps(schema)
        assert all("items" in part for part in schema["properties"].values() if part.get("type") == "array")
    return [tool for tool in tools if not tool["name"].startswith("sys_")]


@both_dialects
async def test_awkward_names_are_accepted_and_each_reaches_its_own_tool(play, model, workspace):
    offer(workspace, dict.fromkeys(NAMES, OBJECT))
    source = agent_with(one=mock(env={"WHO": "one"}), two=mock(env={"WHO": "two"}, tools=["search"]))
    talk = await play(source, DONE)
    names = [tool["name"] for tool in accepted_tools(model.requests[0])]
    await talk.agent.close()
    model.will(Step(calls=[(name, "{}") for name in names]), DONE)
    await talk.turn()
    assert [result.output for result in talk.results] == [
        *(f"one {name} {{}}" for name in sorted(NAMES)),
        "two search {}",
    ]


@pytest.mark.parametrize("denied", ["one__orders.find", f"one__{NAMES[3]}", "two__search"])
async def test_a_policy_matches_the_name_that_the_server_gave(play, model, workspace, denied):
    offer(workspace, dict.fromkeys(NAMES, OBJECT))
    deny = {"action": "deny", "reason": "No.", "on_phases": ["tool_call"], "on_tools": [denied]}
    policies = {"no": {"type": "function", "handler": "make_fixed_action_callable", "factory_params": deny}}
    talk = await play(agent_with({"policies": policies}, one=mock(), two=mock(tools=["search"])), DONE)
    model.will(Step(calls=[(tool["name"], "{}") for tool in accepted_tools(model.requests[0])]), DONE)
    await talk.turn()
    every = [*(f"one__{name}" for name in sorted(NAMES)), "two__search"]
    assert talk.outcomes == ["refused" if name == denied else "ran" for name in every]


@both_dialects
async def test_schemas_are_adapted_and_arguments_are_held_to_the_original(play, model, workspace):
    offer(workspace, SCHEMAS)
    good = calls("m__ref", node={"next": {"name": "a"}}) + calls("m__either", id="1")
    good += calls("m__bare") + calls("m__list", items=[1, "a"])
    bad = calls("m__ref", node={"next": {"name": 1}}) + calls("m__either") + calls("m__list", items=1)
    talk = await play(agent_with(m=mock()), good + bad, DONE)
    assert talk.outcomes == ["ran"] * 4 + ["refused"] * 3
    assert "email" in json.dumps(accepted_tools(model.requests[0])[1])


@both_dialects
async def test_arguments_that_are_cut_off_run_nothing(play):
    talk = await play(agent_with(m=mock()), Step(calls=[("m__count", '{"a": "b')]), calls("m__count"), DONE)
    assert talk.outcomes == ["refused", "ran"]
    assert talk.results[1].output == "1"


async def test_an_unusable_tool_is_reported_once_and_its_schema_fetches_nothing(play, model, workspace):
    fetched = []

    async def app(scope, receive, send):
        if scope["type"] == "http":
            fetched.append(scope["path"])
            await JSONResponse(TEXT)(scope, receive, send)

    with serving(app) as host:
        remote = OBJECT | {"properties": {"a": {"$ref": f"http://{host}/a.json"}}}
        offer(workspace, {"remote": remote, "wrong": OBJECT | {"properties": {"a": {"type": "txt"}}}, "good": OBJECT})
        talk = await play(agent_with(m=mock()), calls("m__good"), DONE, private_hosts=[host])
        assert "cannot be checked" in fault_in(remote, {"a": "b"})
    assert (fetched, talk.outcomes) == ([], ["ran"])
    assert [tool["name"] for tool in accepted_tools(model.requests[0])] == ["m__good"]
    (notice,) = talk.events("notice")
    assert "remote: its schema refers to" in notice.text and "wrong: its schema is wrong" in notice.text
    await talk.turn()
    assert talk.events("notice") == []


def doubling(levels):
    parts = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(levels)}
    return {"$ref": "#/$defs/0", "$defs": parts | {str(levels): OBJECT}}


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        ({"properties": {"a": {"pattern": "^(a+)+$"}}}, "does not match"),
        ({"properties": {"a": {"pattern": "^(a+)+!$"}}}, None),
        ({"properties": {"a": {"pattern": "(?=b)"}}}, None),
        ({"properties": {"a": {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": "^(a+)+$"}}}, "match"),
        ({"properties": {"a": {"type": 7}}}, "cannot be checked"),
        ({"$ref": "#"}, "cannot be checked"),
        (doubling(40), "takes too long"),
    ],
)
def test_no_schema_hangs_or_crashes_the_check(schema, fault):
    found = fault_in(schema, {"a": "a" * 60 + "!"})
    assert found is None if fault is None else fault in found
    assert len(json.dumps(portable(schema))) < 100_000


@both_dialects
async def test_an_image_reaches_the_model_as_what_it_really_is(play, model, dialect):
    image = picture("JPEG")
    await play(agent_with(m=mock()), calls("m__reply", content=[image]) + calls("m__echo"), DONE)
    content = model.requests[1]["messages"][-1]["content"]
    if dialect == "openai":
        assert content[1]["image_url"]["url"] == f"data:image/jpeg;base64,{image['data']}"
    else:
        (blocks,) = [result["content"] for result in content if isinstance(result["content"], list)]
        assert blocks[1]["source"] == {"type": "base64", "media_type": "image/jpeg", "data": image["data"]}


async def test_a_png_with_a_broken_optional_chunk_is_mended(play):
    whole = base64.b64decode(picture()["data"])
    broken = base64.b64encode(whole[:33] + b"\0\0\0\1tEXtx0000" + whole[33:]).decode()
    talk = await play(agent_with(m=mock()), calls("m__reply", content=[picture() | {"data": broken}]), DONE)
    assert talk.results[0].images[0].data == picture()["data"]


async def test_images_are_bounded_in_a_result_and_in_a_request(play, model):
    unfit = [picture("BMP"), picture(size=(8001, 1)), picture() | {"data": picture()["data"][:60]}]
    steps = [calls("m__reply", content=[*unfit, *[picture()] * 5]) for _ in range(6)]
    talk = await play(agent_with(m=mock()), *steps, DONE)
    assert len(talk.results[0].images) == talk.results[0].output.count("is left out") == 4
    assert [json.dumps(request).count('"source"') for request in model.requests[-2:]] == [20, 16]


async def test_every_other_kind_of_result_becomes_text(play):
    resource = {"type": "resource", "resource": {"uri": "note://1", "text": "Buy tea"}}
    sound = {"type": "audio", "mimeType": "audio/wav", "data": ""}
    step = calls("m__reply", content=[resource, sound]) + calls("m__reply", content=[], structuredContent={"a": 1})
    step += calls("m__reply", content=[{"type": "text", "text": "No."}], isError=True) + calls("m__reply", content=7)
    talk = await play(agent_with(m=mock()), step, DONE)
    assert talk.outcomes == ["ran", "ran", "failed", "failed"]
    assert "Buy tea\n[A part is left out: audio" in talk.results[0].output
    assert [result.output for result in talk.results[1:3]] == ['{"a": 1}', "No."]
    assert "not valid MCP" in talk.results[3].output


async def test_a_policy_that_misses_its_tool_on_a_server_ends_the_turn(play, workspace, model):
    offer(workspace, {"review": OBJECT})
    names = {"slip": "m__reveiw", "guess": "m__approve", "bare": "review", "right": "m__review", "wide": "m__merge*"}
    own = {name: fixed("deny", on_tools=[tool]) for name, tool in names.items()}
    admins = {"theirs": fixed("deny", on_tools=["m__Review"]), "other": fixed("deny", on_tools=["m__erase"])}
    admins["joined"] = fixed("deny", on_tools=["m: review"])
    talk = await play(agent_with({"policies": own}, m=mock()), settings={"policies": admins})
    assert talk.ended.status == "failed" and not model.requests
    assert set(re.findall(r'policy "(\w+)"', talk.ended.reason)) == {"slip", "guess", "bare", "theirs", "joined"}
    assert talk.ended.reason.count('Did you mean "m__review"?') == 4
    assert [re.search(r'policy "(\w+)"', each.text)[1] for each in talk.events("notice")] == ["wide", "other"]


async def test_a_policy_for_a_tool_that_is_absent_does_not_stop_an_agent_with_a_similar_one(play, workspace):
    offer(workspace, {"get_pull_request": OBJECT | {"properties": {"number": {}}}})
    own = {
        "wide": fixed("deny", on_tools=["m__merge_pull_request*"]),
        "limit": policy("limit_arguments", tool="m__get_pull_request", allow={"number": 7, "repository": "acme"}),
    }
    admins = {"theirs": fixed("deny", on_tools=["m__merge_pull_request"])}
    talk = await play(agent_with({"policies": own}, m=mock()), DONE, settings={"policies": admins})
    (limit,) = (each.text for each in talk.events("notice") if '"limit"' in each.text)
    assert talk.ended.status == "done" and 'no argument "repository"' in limit and "number" in limit


async def test_the_cap_on_tools_is_on_the_sum_of_those_that_are_allowed(play, workspace, model):
    offer(workspace, {f"t{number}": OBJECT for number in range(70)})
    ended = (await play(agent_with(m=mock(), n=mock()))).ended
    assert ended.status == "failed" and "the most is 128" in ended.reason and not model.requests
    await play(agent_with({"allowed_tools": ["m", "n__t1*"]}, m=mock(), n=mock()), DONE)
    assert sum(tool["name"].startswith("n__") for tool in model.requests[0]["tools"]) == 11
