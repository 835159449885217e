"""A step as Anthropic and OpenAI stream it."""

import itertools
import json
import threading
from collections import Counter

_ids = itertools.count(1)


def _frame(data, named=False):
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def anthropic(step, input_tokens):
    def event(kind, **fields):
        return _frame({"type": kind, **fields}, named=True)

    def block(start, deltas):
        index = next(indexes)
        yield event("content_block_start", index=index, content_block=start)
        for delta in deltas:
            yield (
                delta if isinstance(delta, threading.Event) else event("content_block_delta", index=index, delta=delta)
            )
        yield event("content_block_stop", index=index)

    indexes = itertools.count()
    counts = {"input_tokens": input_tokens, "cache_read_input_tokens": step.cached_tokens, "output_tokens": 0}
    yield event("message_start", message={"role": "assistant", "content": [], "usage": counts if step.usage else {}})
    if step.thinking:
        deltas = [
            {"type": "thinking_delta", "thinking": step.thinking},
            {"type": "signature_delta", "signature": "sig"},
        ]
        yield from block({"type": "thinking", "thinking": "", "signature": ""}, deltas)
    if step.pieces:
        deltas = ({"type": "text_delta", "text": piece} if isinstance(piece, str) else piece for piece in step.pieces)
        yield from block({"type": "text", "text": ""}, deltas)
    for name, arguments in step.calls:
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(arguments)]
        yield from block({"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}, deltas)
    if not step.hang_up:
        reason = {"length": "max_tokens"}.get(step.ending, step.ending) or ("tool_use" if step.calls else "end_turn")
        counts = {"output_tokens": step.output_tokens} if step.usage else {}
        yield event("message_delta", delta={"stop_reason": reason}, usage=counts)
        yield event("message_stop")


def openai(step, input_tokens):
    def chunk(delta, finish=None):
        return _frame({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant"})
    for piece in step.pieces:
        yield chunk({"content": piece}) if isinstance(piece, str) else piece
    for index, (name, arguments) in enumerate(step.calls):
        first, second = _halves(arguments)
        # Like some real servers, it numbers each reply's calls from zero.
        opening = {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": first}}
        yield chunk({"tool_calls": [opening]})
        yield chunk({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    if step.hang_up:
        return
    yield chunk(
        {}, {"refusal": "content_filter"}.get(step.ending, step.ending) or ("tool_calls" if step.calls else "stop")
    )
    if step.usage:
        usage = {
            "prompt_tokens": input_tokens + step.cached_tokens,
            "prompt_tokens_details": {"cached_tokens": step.cached_tokens},
            "completion_tokens": step.output_tokens,
        }
        yield _frame({"choices": [], "usage": usage})
    yield "data: [DONE]\n\n"


def unpaired_calls(messages):
    """The ids for which a real provider would refuse this history."""
    called, answered = [], []
    for message in messages:
        blocks = message["content"] if isinstance(message["content"], list) else []
        answered += [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if message["role"] == "tool":
            answered.append(message["tool_call_id"])
        elif sorted(called) != sorted(answered):
            break
        called += [block["id"] for block in blocks if block["type"] == "tool_use"]
        called += [call["id"] for call in message.get("tool_calls", [])]
    calls, answers = Counter(called), Counter(answered)
    return [id_ for id_ in calls | answers if (calls[id_], answers[id_]) != (1, 1)]
