"""A person at one conversation, who remembers all that their socket showed."""

import contextlib
import json
import threading
import time

from websockets.exceptions import ConnectionClosed

from tests.support.server import of_kind

PHASES = [f"{who}{what}" for who in ("", "sub-agent's ") for what in ("streaming", "tool call", "approval")]


def unwrapped(events):
    return [event.get("event", event) for event in events]


def unanswered(events):
    answered = {event["id"] for event in of_kind("approval_answered", events)}
    return [event for event in of_kind("approval_requested", events) if event["id"] not in answered]


def phase_of(events):
    """Of a conversation that asks before each command."""
    if not events or events[-1]["kind"] == "turn_ended":
        return "finished" if events else "starting"
    finished = {event["id"] for event in of_kind("tool_result", unwrapped(events))}
    open_calls = {call["name"] for call in of_kind("tool_call", events) if call["id"] not in finished}
    waiting = unanswered(events)
    allowed = {each["subject"] for each in of_kind("approval_requested", events) if each not in waiting}
    who = "sub-agent's " if "sys_session_send" in open_calls else ""
    return who + ("tool call" if allowed - finished else "approval" if waiting else "streaming")


class Viewer:
    def __init__(self, talk, random):
        self.talk, self.random = talk, random
        self.shown, self.tried, self.phases = [], set(), set()
        self.hands_off, self.leave = threading.Event(), threading.Event()

    def watch(self, socket):
        """Allows each call after a moment's thought, until `hands_off`."""
        due = {}
        with contextlib.suppress(ConnectionClosed):
            while not self.leave.is_set():
                with contextlib.suppress(TimeoutError):
                    self.shown.append(event := json.loads(socket.recv(timeout=0.02)))
                    self.phases.add(phase_of(self.shown))
                    if event["kind"] == "approval_requested":
                        due[event["id"]] = time.monotonic() + self.random.uniform(0.02, 0.3)
                for id in due.keys() - self.tried:
                    if due[id] < time.monotonic() and not self.hands_off.is_set():
                        self.tried.add(id)
                        socket.send(json.dumps({"kind": "approval", "id": id, "allow": True}))
