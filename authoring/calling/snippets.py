"""What to paste elsewhere to call one agent. Each reads the token from GREENROOM_TOKEN, so none holds it."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from authoring.calling.offers import tool_name
from runtime.spec.schema import ParamSpec

EXAMPLES = {"string": "…", "integer": 1, "number": 1.0, "boolean": True}


@dataclass(frozen=True)
class Snippet:
    title: str
    hint: str
    text: str

    @property
    def rows(self) -> int:
        return self.text.count("\n") + 1


def snippets(server: str, model: str, name: str, params: Mapping[str, ParamSpec]) -> list[Snippet]:
    needed = {key: EXAMPLES[param.type] for key, param in params.items() if param.default is None}
    extra = {"params": needed} if needed else {}
    messages = [{"role": "user", "content": "Hello"}]
    body = json.dumps({"model": model, "messages": messages, **extra}, ensure_ascii=False)
    curl = [
        f"curl {shlex.quote(f'{server}/v1/chat/completions')}",
        '-H "Authorization: Bearer $GREENROOM_TOKEN"',
        "-H 'Content-Type: application/json'",
        f"-d {shlex.quote(body)}",
    ]
    python = [
        "import os",
        "from openai import OpenAI",
        "",
        "client = OpenAI(",
        f"    base_url={f'{server}/v1'!r},",
        "    api_key=os.environ['GREENROOM_TOKEN'],",
        ")",
        "answer = client.chat.completions.create(",
        f"    model={model!r},",
        f"    messages={messages!r},",
        *([f"    extra_body={extra!r},"] if extra else []),
        ")",
        "print(answer.choices[0].message.content)",
    ]
    url = f"{server}/mcp?{urlencode({'agent': model})}"
    command = shlex.join(["greenroom", "mcp", f"--server={server}", f"--agent={model}"])

    def settings(variable: str, **more: Any) -> str:
        entry = {**more, "url": url, "headers": {"Authorization": f"Bearer {variable}"}}
        return json.dumps({"mcpServers": {tool_name(name): entry}}, indent=2)

    return [
        Snippet("curl", "Any OpenAI client can call this address.", " \\\n  ".join(curl)),
        Snippet("Python", "With the openai package.", "\n".join(python)),
        Snippet("Claude Code", "Put this in .mcp.json.", settings("${GREENROOM_TOKEN}", type="http")),
        Snippet("Cursor", "Put this in .cursor/mcp.json.", settings("${env:GREENROOM_TOKEN}")),
        Snippet("Command", "For an MCP host that starts its servers as programs.", command),
    ]
