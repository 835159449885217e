"""The agents of the fault test, and a provider that keeps a bill for each of its two people."""

import itertools
import json
import threading
from collections import Counter

from tests.support.agents import ASKING, WORKER
from tests.support.script import calls, numbers, says, shell
from tests.support.scripted_model import ScriptedModel

HELPER = "tools:\n  helper: {type: agent, prompt: You help., os_env: inherit}\n"
SHORT = "executor: {max_output_tokens: 300}\n"
ASKER, DOER = ASKING + HELPER + SHORT, WORKER + HELPER + SHORT
SPENDER = WORKER.replace("Be brief.", "You spend.") + SHORT


class Provider(ScriptedModel):
    def reset(self):
        super().reset()
        self.bills, self.counts, self.pace = Counter(), Counter(), 1
        self._billing, self._numbers = threading.Lock(), itertools.count()
        self.otherwise = self._step

    def answer(self, request, size):
        payer = "spender" if "You spend." in json.dumps(request["system"]) else "ada"
        with self._billing:
            before, answer = self.bill, super().answer(request, size)
            self.bills[payer] += self.bill - before
            self.counts[payer] += answer[0].status == 200
        return answer

    def _step(self, request):
        words, prompt = says(*numbers(1, 40), gap=0.006 * self.pace), json.dumps(request["system"])
        if "You spend." in prompt:
            return says(*numbers(1, 200), gap=0.002 * self.pace) + self._effect()
        if "You help." in prompt:
            steps = [self._effect()]
        else:
            steps = [self._effect() + self._effect(), self._task() + self._task()]
        replies = sum(message["role"] == "assistant" for message in request["messages"])
        return words + steps[replies] if replies < len(steps) else words

    def _effect(self):
        """No two are alike, so a line that appears twice is a call that ran twice."""
        return shell(f"echo effect-{next(self._numbers)} >> effects; sleep {0.2 * self.pace}")

    def _task(self):
        number = next(self._numbers)
        return calls("sys_session_send", agent="helper", args=f"Task {number}", title=f"task-{number}")
