"""A scripted agent that searches, and then quotes and cites what it found."""

from runtime.knowledge.citations import passages_in
from tests.support.script import calls, says


def text_of(block):
    content = block.get("content", block.get("text", ""))
    return content if isinstance(content, str) else "\n".join(map(text_of, content))


def citing(query, *after):
    def answer(request):
        last = request["messages"][-1]["content"][-1]
        if last["type"] != "tool_result":
            return calls("search_knowledge", query=query)
        best = next(passages_in(text_of(last)), None)
        return says(f"{best.text} [{best.id[:6]}", f"{best.id[6:]}]", *after) if best else says("Nothing.")

    return answer
