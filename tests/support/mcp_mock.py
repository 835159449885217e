"""An MCP server on standard input and output that misbehaves to order. It runs as one of an agent's own files."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

MOODS = sys.argv[1:]
ANYTHING = {"type": "object"}


def listing():
    if Path("tools.json").exists():
        return json.loads(Path("tools.json").read_text())
    return [{"name": name, "inputSchema": ANYTHING} for name in ("echo", "count", "reply", "env", "run", "die", "hang")]


def ask(method):
    print(json.dumps({"jsonrpc": "2.0", "id": method, "method": method}), flush=True)
    return json.loads(sys.stdin.readline())


def show(state):
    """As the process's name, which a test can wait for."""
    Path("/proc/self/comm").write_text(state)


def call(name, arguments, calls):
    match name:
        case "echo" if "curious" in MOODS:
            text = json.dumps([ask("ping"), ask("roots/list")])
        case "reply":
            return arguments
        case "die":
            sys.exit("out of cheese")
        case "hang":
            show("hanging")
            time.sleep(600)
        case "count":
            text = str(calls)
        case "env":
            text = json.dumps(dict(os.environ))
        case "run":
            text = subprocess.getoutput(arguments["command"])
        case _:
            text = f"{os.environ.get('WHO', 'mock')} {name} {json.dumps(arguments)}"
    return {"content": [{"type": "text", "text": text}]}


def page(cursor):
    tools, start = listing(), int(cursor or 0)
    end = start + (3 if "paged" in MOODS else len(tools))
    more = "0" if "endless" in MOODS else str(end) if end < len(tools) else None
    return {"tools": tools[start:end]} | ({"nextCursor": more} if more else {})


def serve():
    calls = 0
    for line in sys.stdin:
        request = json.loads(line)
        method, params = request["method"], request.get("params") or {}
        if params.get("name") == "ignore":
            show("ignoring")
            continue
        if "id" not in request:
            continue
        if method == "initialize":
            about = {"serverInfo": {"name": "mock", "version": "1"}, "capabilities": {"tools": {}}}
            answer = {"result": {"protocolVersion": "2025-06-18", **about}}
        elif method == "tools/list":
            answer = {"result": page(params.get("cursor"))}
        elif method == "tools/call":
            calls += 1
            answer = {"result": call(params["name"], params.get("arguments", {}), calls)}
        else:
            answer = {"error": {"code": -32601, "message": "No such method"}}
        if "banner" in MOODS:
            print("Welcome!\n{not json\n", flush=True)
        if "flood" in MOODS:
            print("noise " * 200_000, file=sys.stderr, flush=True)
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    if "stubborn" in MOODS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            os.setsid()
            time.sleep(600)
    if "exit" in MOODS:
        sys.exit(f"bad token {os.environ.get('TOKEN')}")
    if "huge" in MOODS:
        print("x" * 21_000_000, flush=True)
    for number in range(10**9 if "nagging" in MOODS else 0):
        print(json.dumps({"jsonrpc": "2.0", "id": number, "method": "ping"}))
    if "mute" in MOODS:
        print("still loading", file=sys.stderr, flush=True)
        show("mute")
        time.sleep(600)
    serve()
    if "stubborn" in MOODS:
        time.sleep(600)
