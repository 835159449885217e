"""Documents on an installation of the test's own: an empty one, and one with a small model."""

import json

import pytest

from authoring.builder.documents import ANSWERING
from runtime.spec.reader import read_agent
from tests.authoring.test_documents_at_work import EVAL, SEVENTEEN, answer, upload
from tests.support.agents import PLAIN
from tests.support.citing import citing
from tests.support.documents import pdf
from tests.support.guided import small_model
from tests.support.script import calls, says

pytestmark = pytest.mark.slow


def test_documents_and_evals_arrive_in_an_empty_installation(ada, fresh, model):
    model.will(calls("write_agent", yaml=PLAIN + "os_env: {sandbox: {env_passthrough: [TILL_KEY]}}\n" + EVAL))
    (building := ada.open(build=None)).turn()
    agent, original = building.agent, pdf("Welcome.", SEVENTEEN)
    upload(ada, agent, {"returns.pdf": original})
    ada.http.delete(f"conversations/{building.id}").raise_for_status()
    exported = ada.http.get(f"agents/{agent}/export").content
    there = fresh.start().person("bo")
    (arrived,) = there.http.post("agents/import", files={"files": ("agent.zip", exported)}).json()["agents"]
    assert EVAL in arrived["source"] and ["TILL_KEY" in each["message"] for each in arrived["problems"]] == [True]
    there.http.put("secrets/TILL_KEY", json={"value": "plum-4471"})
    assert there.http.get(f"agents/{arrived['id']}/documents/documents/returns.pdf").content == original
    model.otherwise = citing("kettle")
    assert answer(there, arrived["id"]) == [SEVENTEEN]


def test_the_guided_builder_draws_questions_and_evals_from_the_documents(fresh, model):
    del fresh.environment["GREENROOM_MODEL"]
    fresh.command("user", "add", "first")
    fresh.query("insert into installation_modelchoice values (1, 'anthropic/claude-sonnet-4-6', 1, '')")
    person = fresh.start().person("ada")
    conversation, question, small = person.open(build=None), "When can I return kettles?", small_model(input="files")
    upload(person, conversation.agent, {"returns.txt": SEVENTEEN})
    model.otherwise = lambda request: (
        says(json.dumps({"message": question})) if "this passage" in json.dumps(request["system"]) else small(request)
    )
    assert conversation.turn("Answers questions from our documents.")[-1]["status"] == "done"
    agent = conversation.draft()
    spec = read_agent(agent["source"]).spec
    assert (spec.knowledge, spec.os_env, [each.prompt for each in spec.suggestions]) == (
        ["documents/"],
        None,
        [question],
    )
    assert ANSWERING in spec.prompt and SEVENTEEN not in spec.prompt
    assert spec.evals[0].name == question and SEVENTEEN in spec.evals[0].model_dump_json()
