"""An agent of the Agent Client Protocol. It runs the last line of each prompt in a shell, once that is permitted."""

import json
import subprocess
import sys
from pathlib import Path

KEPT = Path.home() / "prompts"


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **fields):
    send(method="session/update", params={"sessionId": "s-1", "update": {"sessionUpdate": kind, **fields}})


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def prompt(text):
    with KEPT.open("a") as file:
        print(json.dumps(text), file=file)
    command = text.splitlines()[-1]
    while command == "flood":
        sys.stdout.write("x" * 2**20)
    update("tool_call", toolCallId="1", title="Shell", kind="execute", status="pending")
    kinds = ["reject_once", "allow_always", *([] if "--always" in sys.argv else ["allow_once"])]
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
    asking = {"sessionId": "s-1", "toolCall": {"toolCallId": "1"}, "options": options}
    send(id="may-i", method="session/request_permission", params=asking)
    assert json.loads(sys.stdin.readline())["result"]["outcome"]["optionId"] == kinds[-1]
    update("tool_call_update", toolCallId="1", status="in_progress", rawInput={"command": command})
    ran = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    content = [{"type": "content", "content": {"type": "text", "text": ran.stdout + ran.stderr}}]
    update("tool_call_update", toolCallId="1", content=content)
    update("tool_call_update", toolCallId="1", status="failed" if ran.returncode else "completed")
    say("Ran it.")
    return {"stopReason": "end_turn"}


for request in map(json.loads, iter(sys.stdin.readline, "")):
    match request["method"]:
        case "initialize":
            version = 2 if "--newer" in sys.argv else 1
            result = {"protocolVersion": version, "agentCapabilities": {"loadSession": "--forgets" not in sys.argv}}
        case "session/new":
            result = {"sessionId": "s-1"}
        case "session/load":
            say("An old reply, replayed.")
            result = {}
        case _:
            result = prompt(request["params"]["prompt"][0]["text"])
    send(id=request["id"], result=result)
