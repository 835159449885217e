"""Runs each request on Cursor's SDK, and prints what happens as events of the HTTP protocol."""

import contextlib
import importlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote


def bridge_command(sdk: Any) -> list[str]:
    """Node's HTTP/2 ignores the proxy, which is the only way out, and the Python SDK cannot ask for HTTP/1.1."""
    bridge = Path(sdk.__file__).parent / "_vendor/bridge"
    library = (bridge / "node_modules/@cursor/sdk/dist/esm/index.js").as_uri()
    setup = f"(await import({json.dumps(library)})).configureCursorSdk({{local: {{useHttp1ForAgent: true}}}})"
    node, script = bridge / "bin/node", bridge / "dist/bin/cursor-sdk-bridge.js"
    return [str(node), "--use-env-proxy", f"--import=data:text/javascript,{quote(setup)}", str(script)]


def events_of(sdk: Any, client: Any, request: dict[str, str]) -> Iterator[dict[str, Any]]:
    # With no sources of settings, the workspace cannot give it hooks or servers.
    local = sdk.LocalAgentOptions(cwd=request["workingDir"], setting_sources=[])
    options = sdk.AgentOptions(model=request["model"], api_key=os.environ["CURSOR_API_KEY"], local=local)
    agent, text = None, request["message"]
    if "sessionId" in request:
        with contextlib.suppress(sdk.CursorSDKError):
            agent = client.resume_agent(request["sessionId"], options)
    if agent is None:
        agent, text = client.create_agent(options), request["opening"]
    with contextlib.closing(agent):
        run = agent.send(text)
        for message in run.stream():
            yield from retold(message)
        result = run.wait()
    if result.status == "finished":
        yield {"type": "done", "sessionId": agent.agent_id}
    else:
        yield {"type": "error", "error": result.error_message or f"The run ended as {result.status}."}


def retold(message: Any) -> Iterator[dict[str, Any]]:
    match getattr(message, "type", None):
        case "assistant":
            yield from ({"type": "text", "content": getattr(block, "text", "")} for block in message.message.content)
        case "tool_call":
            call = {"toolCallId": message.call_id}
            yield call | {"type": "tool_call_end", "toolName": message.name, "toolArgs": message.args}
            if message.status != "running":
                failed = message.status == "error"
                yield call | {"type": "tool_call_result", "content": message.result, "isError": failed}


def main() -> None:
    sdk = importlib.import_module("cursor_sdk")
    with sdk.Client.launch_bridge(bridge_command(sdk), workspace=Path.cwd()) as client:
        for line in sys.stdin:
            try:
                for event in events_of(sdk, client, json.loads(line)):
                    print(json.dumps(event, default=str), flush=True)
            except sdk.CursorSDKError as error:
                print(json.dumps({"type": "error", "error": str(error)}), flush=True)


if __name__ == "__main__":
    main()
