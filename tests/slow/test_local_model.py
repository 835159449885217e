"""The smallest real model: downloaded, converted and served. It proves the plumbing, not the answers."""

import httpx2
import psutil
import pytest

from runtime.knowledge.citations import SEARCH, Passage
from runtime.models.local.install import install, model_file
from runtime.models.local.provider import LocalProvider
from runtime.models.local.template import CHAT_TEMPLATE, current_template
from tests.support.agents import PLAIN
from tests.support.processes import is_alive
from tests.support.server import Installation, of_kind, reply, until

pytestmark = pytest.mark.slow

LOCAL = {
    "GREENROOM_MODEL": "local",
    "GREENROOM_LOCAL_MODEL": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "GREENROOM_LOCAL_THREADS": "1",
}


def test_with_no_key_an_agent_is_built_and_answers(tmp_path):
    installation = Installation(tmp_path / "home", LOCAL)
    (tmp_path / "a.yaml").write_text(PLAIN + "executor: {max_output_tokens: 60}\n")
    asked = installation.command("run", "a.yaml", input="What is the capital of France?\n" * 3, timeout=900)
    assert "Paris" in asked.stdout, asked.stderr

    with installation as server:
        person = server.person("ada", "--daily-budget", "0")
        building = person.open(build=None)
        building.send("An agent that reads my files and summarises them, for at most 50 cents.")

        def refuse_everything():
            events = building.events()
            for question in of_kind("approval_requested", events):
                building.post(f"approvals/{question['id']}", allow=False)
            return of_kind("turn_ended", events)

        assert until(refuse_everything, seconds=480)[0]["status"] == "done"
        agent = building.draft()
        assert agent["problems"] == [] and not any(row["granted"] for row in agent["permissions"])
        assert "evals:" in agent["source"]
        assert [call["name"] for call in of_kind("tool_call", building.events())][-1] == "run_evals"

        talking = person.open(agent=building.agent)
        talking.send("Say hello")
        assert reply(talking.wait_for("text", seconds=120))
        talking.post("cancel")
        assert of_kind("usage", talking.finish())[0]["cost_usd"] == 0
        (model_server,) = psutil.Process(server.process.pid).children()
    until(lambda: not is_alive(model_server))


async def test_the_template_shows_only_passages_as_what_the_documents_say(tmp_path):
    install(source := LOCAL["GREENROOM_LOCAL_MODEL"], tmp_path, lambda progress: None)
    provider = LocalProvider(model_file(source, tmp_path))
    await provider.prepare()

    def prompt_after(*lines):
        call = {"id": "a", "type": "function", "function": {"name": SEARCH, "arguments": '{"query": "Kettles?"}'}}
        messages = [
            {"role": "user", "content": "Kettles?"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": "\n".join(lines)},
        ]
        address, key = provider.base_url.replace("/v1", "/apply-template"), {"X-Api-Key": provider.api_key}
        return httpx2.post(address, json={"messages": messages}, headers=key, trust_env=False).json()["prompt"]

    passage = Passage(id="doc:1", file="a.txt", place="", text="17 days.").model_dump_json()
    unread = 'These could not be read, and were not searched: "b.pdf"'
    try:
        assert f"The documents say:\n{passage}\n\n" in prompt_after("Passages, best first.", unread, passage)
        assert "you do not know it" in prompt_after("No passage has those words.", unread)
    finally:
        await provider.close()


def test_only_a_converted_model_gets_the_current_template(tmp_path):
    gguf = pytest.importorskip("gguf")
    current = CHAT_TEMPLATE.read_text()
    earlier = "{# Greenroom's chat template #}"
    for stored, applied in ((current, current), (earlier, current), ("{{ messages }}", None)):
        writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
        writer.add_chat_template(stored)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()
        assert current_template(tmp_path / "model.gguf") == applied
