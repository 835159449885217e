import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.agents import PLAIN
from tests.support.calling import mcp_of, new_agent, openai_of
from tests.support.script import calls, says

pytestmark = pytest.mark.slow
HELLO = [{"role": "user", "content": "Hello"}]


async def test_a_colleague_gets_the_sources_that_were_retrieved(server, ada, model):
    def cite(request):
        found = re.search(r"doc:\w+", str(request["messages"][1:]))
        return says(f"17 days [{found[0]}] [doc:0000].") if found else calls("search_knowledge", query="kettle return")

    model.otherwise, colleague = cite, server.person("asks-about-kettles")
    files = {"returns.md": "Kettles may be returned within 17 days."}
    agent = ada.agent("name: kettles\nprompt: Answer.\nknowledge: [returns.md]\n", files=files)
    ada.http.post(f"agents/{agent}/publish", json={})
    ada.http.post(f"agents/{agent}/shares", json={"user": "asks-about-kettles", "role": "run"})
    async with mcp_of(colleague) as client:
        assert f"/library/{agent}/" in (await client.call_tool("kettles", {"message": "How long?"})).content[0].text
        assert model.requests == []
        colleague.http.post(f"agents/{agent}/consent", json={"version": 1})
        result = await client.call_tool("kettles", {"message": "How long?"})
    (source,) = result.structured_content["sources"]
    assert source["text"] == files[source["file"]]
    assert result.content[0].text.endswith(f"\n\nSources:\n- [{source['id']}] returns.md")
    chunks = list(openai_of(colleague).chat.completions.create(model="kettles", messages=HELLO, stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == result.content[0].text
    assert chunks[-1].greenroom["sources"] == [source]


def test_a_silent_stream_is_kept_alive(ada, model):
    model.will(says(held := threading.Event(), "Late."))
    body, lines = {"model": new_agent(ada), "messages": HELLO, "stream": True}, []
    address = f"{ada.installation.url}/v1/chat/completions"
    with httpx2.stream("POST", address, json=body, headers=ada.headers, timeout=20) as response:
        for line in filter(None, response.iter_lines()):
            lines.append(line)
            if line.startswith(":"):
                held.set()
    assert lines[1] == ": working" and "Late." in lines[2] and lines[-1] == "data: [DONE]"


def test_calls_do_not_wait_for_each_other(ada, model):
    held, count = threading.Event(), 40

    def answer(request):
        if len(model.requests) == count:
            held.set()
        return says(held, re.search(r"number \d+", str(request["messages"]))[0])

    model.otherwise, name, client = answer, new_agent(ada, PLAIN), openai_of(ada, timeout=20, max_retries=0)

    def ask(text):
        return client.chat.completions.create(model=name, messages=[{"role": "user", "content": text}])

    texts = [f"number {number}" for number in range(count)]
    with ThreadPoolExecutor(count) as pool:
        assert [each.choices[0].message.content for each in pool.map(ask, texts)] == texts
