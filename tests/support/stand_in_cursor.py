"""The part of `cursor_sdk` that Greenroom uses. Its one tool asks the proxy for the address that it is sent."""

import contextlib
import os
import socket
from types import SimpleNamespace as Record

AgentOptions = LocalAgentOptions = Record


class CursorSDKError(Exception):
    pass


class Client:
    @classmethod
    def launch_bridge(cls, command, *, workspace):
        return contextlib.nullcontext(cls())

    def create_agent(self, options):
        return Agent("created", options)

    def resume_agent(self, agent_id, options):
        assert agent_id == Agent.agent_id
        return Agent("resumed", options)


class Agent:
    agent_id = "agent-1"

    def __init__(self, how, options):
        self.about = f"{how} {options.model} with {options.api_key}"

    def send(self, text):
        self.about += ", told to be brief" * ("Be brief." in text)
        self.last = text.splitlines()[-1]
        return self

    def stream(self):
        if self.last != "fail":
            call = {"type": "tool_call", "call_id": "1", "name": "shell", "args": {"command": self.last}}
            yield Record(**call, status="running", result=None)
            with socket.create_connection(("127.0.0.1", int(os.environ["https_proxy"].rpartition(":")[2]))) as proxy:
                proxy.sendall(f"CONNECT {self.last} HTTP/1.1\r\n\r\n".encode())
                yield Record(**call, status="completed", result={"stdout": proxy.recv(1000).decode()})
        yield {"type": "unknown"}
        yield Record(type="assistant", message=Record(content=[Record(type="text", text=self.about)]))

    def wait(self):
        return Record(status="error" if self.last == "fail" else "finished", error_message="Out of credit.")

    def close(self):
        pass
