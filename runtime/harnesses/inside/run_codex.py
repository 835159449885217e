"""Runs a turn of Codex for each line of input. The SDK would do the same, after a second of imports."""

import itertools
import json
import subprocess
import sys
from typing import Any


class AppServer:
    def __init__(self, program: str) -> None:
        process = subprocess.Popen([program, "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert process.stdin and process.stdout
        self.input, self.messages = process.stdin, map(json.loads, process.stdout)
        self.ids = itertools.count()

    def send(self, method: str, **params: object) -> int:
        id_ = next(self.ids)
        print(json.dumps({"id": id_, "method": method, "params": params}), file=self.input, flush=True)
        return id_

    def wait_for(self, key: str, value: object) -> Any:
        for message in self.messages:
            if "error" in message:
                sys.exit(message["error"]["message"])
            if message.get(key) == value:
                return message
        sys.exit("Codex has stopped.")

    def ask(self, method: str, **params: object) -> Any:
        return self.wait_for("id", self.send(method, **params))["result"]


def main() -> None:
    codex = AppServer(sys.argv[1])
    codex.ask("initialize", clientInfo={"name": "greenroom", "version": "1"})
    thread = codex.ask("thread/start", ephemeral=True)["thread"]["id"]
    for line in sys.stdin:
        codex.send("turn/start", threadId=thread, input=[{"type": "text", "text": json.loads(line)["prompt"]}])
        error = codex.wait_for("method", "turn/completed")["params"]["turn"].get("error")
        print(json.dumps({"ended": True, "error": error and error["message"]}), flush=True)


if __name__ == "__main__":
    main()
