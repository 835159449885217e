"""A step as Anthropic and OpenAI stream it."""

import itertools
import json
import threading
from collections import Counter

PREFIXES = ("", "mcp__app__", "app_", "mcp__omnigent__")
_ids = itertools.count(1)


def _frame(data, named=False):
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def offered(request):
    """The namespace, if any, of each tool on offer."""
    added = [tool for item in request.get("input", ()) if "tools" in item for tool in item["tools"]]
    tools = {}
    for tool in [*(request.get("tools") or ()), *added]:
        if tool.get("type") == "namespace":
            tools.update({inner["name"]: tool["name"] for inner in tool["tools"]})
        else:
            tools[tool.get("function", tool).get("name", tool.get("type"))] = None
    return tools


def _calls(step, request):
    """Each call, under the name that a harness has given its tool."""
    tools = offered(request)
    for name, arguments in step.calls:
        yield next((each for prefix in PREFIXES if (each := prefix + name) in tools), name), arguments


def anthropic(step, input_tokens, request):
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
    message = {"id": f"msg_{next(_ids)}", "type": "message", "model": request["model"], "role": "assistant"}
    blank = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": counts if step.usage else {}}
    yield event("message_start", message=message | blank)
    if step.thinking:
        deltas = [
            {"type": "thinking_delta", "thinking": step.thinking},
            {"type": "signature_delta", "signature": "sig"},
        ]
        yield from block({"type": "thinking", "thinking": "", "signature": ""}, deltas)
    if step.pieces:
        deltas = ({"type": "text_delta", "text": piece} if isinstance(piece, str) else piece for piece in step.pieces)
        yield from block({"type": "text", "text": ""}, deltas)
    for name, arguments in _calls(step, request):
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(arguments)]
        yield from block({"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}, deltas)
    if not step.hang_up:
        reason = {"length": "max_tokens"}.get(step.ending, step.ending) or ("tool_use" if step.calls else "end_turn")
        counts = {"output_tokens": step.output_tokens} if step.usage else {}
        yield event("message_delta", delta={"stop_reason": reason, "stop_sequence": None}, usage=counts)
        yield event("message_stop")


def openai(step, input_tokens, request):
    head = {"id": f"chatcmpl-{next(_ids)}", "object": "chat.completion.chunk", "created": 1, "model": request["model"]}

    def chunk(delta, finish=None):
        return _frame({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant"})
    for piece in step.pieces:
        yield chunk({"content": piece}) if isinstance(piece, str) else piece
    for index, (name, arguments) in enumerate(_calls(step, request)):
        first, second = _halves(arguments)
        # Like some real servers, it numbers each reply's calls from zero.
        opening = {"index": index, "id": f"call_{index}", "type": "function"}
        yield chunk({"tool_calls": [{**opening, "function": {"name": name, "arguments": first}}]})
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
            "total_tokens": input_tokens + step.cached_tokens + step.output_tokens,
        }
        yield _frame({**head, "choices": [], "usage": usage})
    yield "data: [DONE]\n\n"


def responses(step, input_tokens, request):
    def event(kind, **fields):
        return _frame({"type": f"response.{kind}", "sequence_number": next(numbers), **fields}, named=True)

    def item(blank, whole, events):
        where = {"output_index": len(output), "item_id": blank["id"]}
        yield event("output_item.added", output_index=len(output), item={**blank, "status": "in_progress"})
        for each in events:
            yield each if isinstance(each, threading.Event) else event(each[0], **where, **each[1])
        output.append({**blank, **whole, "status": "completed"})
        yield event("output_item.done", output_index=len(output) - 1, item=output[-1])

    numbers, output = itertools.count(), []
    response = {"id": f"resp_{next(_ids)}", "object": "response", "created_at": 1, "model": request["model"]}
    response |= {"output": output, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    yield event("created", response={**response, "status": "in_progress"})
    if step.pieces:
        text = "".join(piece for piece in step.pieces if isinstance(piece, str))
        part, first = {"type": "output_text", "text": text, "annotations": []}, {"content_index": 0, "logprobs": []}
        events = [
            ("content_part.added", {"content_index": 0, "part": {**part, "text": ""}}),
            *(("output_text.delta", {**first, "delta": p}) if isinstance(p, str) else p for p in step.pieces),
            ("output_text.done", {**first, "text": text}),
            ("content_part.done", {"content_index": 0, "part": part}),
        ]
        blank = {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "content": []}
        yield from item(blank, {"content": [part]}, events)
    for name, arguments in _calls(step, request):
        number = next(_ids)
        blank = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_r{number}", "name": name}
        if namespace := offered(request).get(name):
            blank["namespace"] = namespace
        events = [("function_call_arguments.delta", {"delta": half}) for half in _halves(arguments)]
        events.append(("function_call_arguments.done", {"name": name, "arguments": arguments}))
        yield from item({**blank, "arguments": ""}, {"arguments": arguments}, events)
    if step.hang_up:
        return
    if step.usage:
        response["usage"] = {
            "input_tokens": input_tokens + step.cached_tokens,
            "input_tokens_details": {"cached_tokens": step.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": step.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": input_tokens + step.cached_tokens + step.output_tokens,
        }
    if reason := {"length": "max_output_tokens", "refusal": "content_filter"}.get(step.ending):
        response["incomplete_details"] = {"reason": reason}
    status = "incomplete" if reason else "completed"
    yield event(status, response={**response, "status": status})


def unpaired_calls(messages):
    """The ids for which a real provider would refuse this history."""
    called, answered = [], []
    for message in messages:
        if message.get("type") in ("function_call", "function_call_output"):
            (called if message["type"] == "function_call" else answered).append(message["call_id"])
            continue
        blocks = message["content"] if isinstance(message.get("content"), list) else []
        answered += [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if message.get("role") == "tool":
            answered.append(message["tool_call_id"])
        elif sorted(called) != sorted(answered):
            break
        called += [block["id"] for block in blocks if block["type"] == "tool_use"]
        called += [call["id"] for call in message.get("tool_calls") or ()]
    calls, answers = Counter(called), Counter(answered)
    return [id_ for id_ in calls | answers if (calls[id_], answers[id_]) != (1, 1)]
