import json
import re
import shlex
from uuid import UUID

from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from authoring.accounts.models import Person
from authoring.calling.openapi import ROUTES, document
from authoring.calling.snippets import snippets
from authoring.conversations.records import store_events
from runtime.events import Message, Text
from runtime.spec.schema import ParamSpec
from tests.support.agents import PLAIN


def test_real_requests_and_answers_fit_their_schemas(owners, client_of):
    described, checked, values = Client().get("/api/v1/openapi.json").json(), set(), {}

    def ask(method, route, body=None, client=owners):
        response = client.generic(method, "/api/v1/" + route.format(**values), json.dumps(body), "application/json")
        operation = described["paths"][f"/api/v1/{route}"][method.lower()]
        answer = operation["responses"][str(response.status_code) if response.status_code < 400 else "4XX"]
        schema = answer["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": described["components"]}).validate(response.json())
        if response.status_code < 400:
            assert set(response.json()) <= set(described["components"]["schemas"][schema["$ref"][21:]]["properties"])
            if body:
                asked = operation["requestBody"]["content"]["application/json"]["schema"]
                Draft202012Validator(asked | {"components": described["components"]}).validate(body)
            checked.add(operation["operationId"].partition("_api_")[2])
        return response.json()

    runner = client_of(Person.objects.create(name="bo"))
    values["agent_id"] = ask("POST", "agents", {"source": PLAIN})["id"]
    assert ask("POST", "agents", {"source": "name: ["})["problems"] and ask("POST", "agents", {})["detail"]
    ask("PUT", "agents/{agent_id}", {"source": PLAIN + "description: New.\n", "version": 1})
    ask("POST", "agents/{agent_id}/publish", {})
    ask("POST", "agents/{agent_id}/shares", {"user": "bo", "role": "run"})
    ask("POST", "agents/{agent_id}/consent", {"version": 2}, runner)
    ask("GET", "agents/{agent_id}", client=runner)
    values["conversation_id"] = ask("POST", "conversations", {"agent": values["agent_id"]})["id"]
    store_events(UUID(values["conversation_id"]), [Message(seq=1, text="Hi"), Text(seq=2, text="Hello")])
    for route in ("me", "agents", "agents/{agent_id}/shares", "conversations/{conversation_id}/events"):
        ask("GET", route)
    assert described["components"]["schemas"]["answer.Text"]["required"] == ["seq", "at", "kind", "text"]
    assert checked == {name for name, (_, model) in ROUTES.items() if model}


def test_the_page_has_every_route_and_no_dead_link(db):
    page, paths = Client().get("/api/v1/docs").text, document()["paths"]
    assert all(f"<code>{path}</code>" in page for path in paths)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    functions = {each["operationId"].partition("_api_")[2] for methods in paths.values() for each in methods.values()}
    assert set(ROUTES) <= functions


@settings(max_examples=30)
@given(st.text("'\"$`\\\n é;"))
def test_a_name_stays_text_in_a_snippet(name):
    curl, python, *_, command = snippets("http://h", name, "a", {name: ParamSpec()})
    body = json.loads(shlex.split(curl.text)[-1])
    assert (body["model"], list(body["params"]), shlex.split(command.text)[-1]) == (name, [name], f"--agent={name}")
    compile(python.text, "snippet", "exec")
