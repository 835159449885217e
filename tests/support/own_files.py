"""Agents that come with files of their own."""

import json
from textwrap import dedent

from runtime.spec.reader import read_agent


def agent_with(files=None, **keys):
    files = {path: dedent(text) for path, text in (files or {}).items()}
    return json.dumps({"name": "a", "prompt": "Be brief.", "files": files, **keys}, indent=1, ensure_ascii=False)


def problems_of(source):
    return [(problem.severity, problem.path, problem.message) for problem in read_agent(source).problems]


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "agent.yaml"


def offered(model):
    return {tool["name"]: tool for tool in model.requests[-1].get("tools", [])}
