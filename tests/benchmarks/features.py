"""Each kind of tool and policy."""

import json

from tests.benchmarks.timing import report, timed, turn
from tests.support.agents import PLAIN, WORKER

SERVER = """\
tools:
  echo: {type: mcp, command: python, args: [server.py]}
files:
  server.py: |
    from mcp.server.mcpserver import MCPServer
    server = MCPServer("echo")
    @server.tool()
    def say(text: str) -> str:
        return text
    server.run()
"""
FUNCTION = "tools:\n  say: {callable: own.say}\nfiles:\n  own.py: |\n    def say(text: str):\n        return text\n"
CEL = """\
policies:
  p:
    handler: cel_policy
    on: [tool_call]
    factory_params: {expression: 'event.data.name == "x" ? {"result": "DENY"} : {"result": "ALLOW"}'}
"""
CALLS = {
    "MCP call (stdio)": (PLAIN + SERVER, "echo__say", {"text": "a"}),
    "Python call": (PLAIN + FUNCTION, "say", {"text": "a"}),
    "sub-agent task": (
        PLAIN + "tools: {helper: {type: agent, prompt: Help.}}\n",
        "sys_session_send",
        {"agent": "helper", "args": "Hi"},
    ),
    "shell call under CEL": (WORKER + CEL, "sys_os_shell", {"command": "true"}),
}


def tools(person):
    for name, (source, tool, arguments) in CALLS.items():
        first, each, script = [], [], f"{tool} {json.dumps(arguments)}"
        agent = person.agent(source)
        for _ in range(5):
            with person.open(agent=agent).socket() as socket:
                first.append(timed(turn, socket, f"calls 1 {script}", "Ran 1."))
                one, eleven = (timed(turn, socket, f"calls {n} {script}", f"Ran {n}.") for n in (1, 11))
                each.append((eleven - one) / 10)
        report(f"Each {name}, with its model round trips", each)
        report(f"A turn with a first {name}", first)
