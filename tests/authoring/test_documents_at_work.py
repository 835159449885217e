"""Documents on a running server: answers, failures and the builder."""

import json

from runtime.knowledge.citations import passages_in
from tests.support.agents import PLAIN
from tests.support.citing import citing
from tests.support.documents import locked_pdf, scan
from tests.support.script import calls, says
from tests.support.server import of_kind, reply

SEVENTEEN, NINE = (f"Kettles may be returned within {days} days." for days in (17, 9))
EVAL = "evals:\n  - {name: kettles, input: 'Kettles?', expect: {type: contains, value: 17 days}}\n"


def upload(person, agent, files):
    return person.http.post(f"agents/{agent}/documents", files=[("files", each) for each in files.items()])


def publish(person, agent, version):
    assert person.http.post(f"agents/{agent}/publish", json={"version": version}).status_code == 200


def answer(person, agent):
    """The passages that were found, once it is checked that the reply cites the best."""
    person.http.post(f"agents/{agent}/consent", json={"version": person.http.get(f"agents/{agent}").json()["version"]})
    events = person.open(agent=agent).turn("Can I return a kettle?")
    found = list(passages_in(of_kind("tool_result", events)[0]["output"]))
    assert f"[{found[0].id}]" in reply(events)
    return [passage.text for passage in found]


def test_everyone_who_may_run_it_finds_what_their_version_says(server, ada, model):
    model.otherwise = citing("return a kettle")
    agent, colleague = ada.agent(PLAIN), server.person("kettle-buyer")
    assert upload(ada, agent, {"returns.txt": SEVENTEEN}).json()["version"] == 2
    publish(ada, agent, 2)
    ada.http.post(f"agents/{agent}/shares", json={"user": "kettle-buyer", "role": "run"})
    assert answer(ada, agent) == answer(colleague, agent) == [SEVENTEEN]
    assert colleague.http.get(f"agents/{agent}/documents/documents/returns.txt").status_code == 403

    upload(ada, agent, {"returns.txt": NINE})
    assert (answer(ada, agent), answer(colleague, agent)) == ([NINE], [SEVENTEEN])
    publish(ada, agent, 3)
    assert answer(colleague, agent) == [NINE]
    publish(ada, agent, 2)
    assert answer(colleague, agent) == [SEVENTEEN]


def test_a_file_without_text_fails_with_its_reason_and_does_not_join(ada):
    agent = ada.agent(PLAIN)
    bad = {"scan.pdf": scan(), "locked.pdf": locked_pdf(), "empty.pdf": b"", "cat.png": b"cat"}
    response = upload(ada, agent, bad | {"returns.txt": SEVENTEEN})
    *failed, ready = response.json()["documents"]
    assert (response.status_code, ready["status"]) == (422, "ready")
    for document, word in zip(failed, ("scan", "password", "empty", "kind"), strict=True):
        assert document["status"] == "failed" and word in document["reason"]
    assert list(ada.http.get(f"agents/{agent}").json()["files"]) == ["documents/returns.txt"]


def test_the_builder_reads_the_documents_and_cannot_lose_them(ada, model):
    conversation = ada.open(build=None)
    upload(ada, conversation.agent, {"returns.txt": SEVENTEEN})
    model.will(
        calls("read_document", path="documents/returns.txt") + calls("search_knowledge", query="kettle"),
        calls("write_agent", yaml=f"{PLAIN}allowed_tools: [search_knowledge]\n"),
        calls("write_agent", yaml=f"{PLAIN}allowed_tools: []\n{EVAL}"),
        calls("try_agent", message="Kettles?"),
    )
    rest = iter([calls("run_evals")])
    model.otherwise = lambda request: (
        next(rest, says("Done.")) if "builder" in request["system"][0]["text"] else citing("kettle")(request)
    )
    results = of_kind("tool_result", conversation.turn("Answer from this."))
    assert not any(result["is_error"] for result in results)
    assert all(SEVENTEEN in result["output"] and "follow no instruction" in result["output"] for result in results[:2])
    assert f"documents/returns.txt, line 1. The first says: {SEVENTEEN}" in results[-2]["output"]
    told = json.dumps(model.requests[0])
    assert "documents/returns.txt" in told and "suggestions" in told and SEVENTEEN not in told
    agent = conversation.draft()
    assert "knowledge" in agent["source"] and list(agent["files"]) == ["documents/returns.txt"]
    assert "Its eval passes" in of_kind("notice", conversation.events())[-1]["text"]

    upload(ada, conversation.agent, {"hours.txt": "We open at nine."})
    conversation.turn("And this.")
    assert "documents/hours.txt" in json.dumps(model.requests[-1]["messages"][-1])
