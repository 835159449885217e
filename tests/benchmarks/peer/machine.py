"""One product runs at a time: all in the namespace but this process, its shell and the model belongs to it."""

import contextlib
import os
import time

import httpx2
import psutil

from tests.benchmarks.peer.isolation import isolated
from tests.support.waiting import until


def of_each(processes, action):
    """Leaves out those that end meanwhile."""
    results = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            results.append(action(process))
    return results


def cpu_seconds(process):
    """With the children that it has reaped."""
    return sum(process.cpu_times()[:4])


class Machine:
    def __init__(self, model_url):
        assert isolated(), "Outside its namespaces, this would count and end other people's processes."
        self.model_url = model_url
        (self.model,) = psutil.Process().children()

    def processes(self):
        ours = {1, os.getpid(), self.model.pid}
        others = (each for each in psutil.process_iter(["status"]) if each.pid not in ours)
        return [each for each in others if each.info["status"] != psutil.STATUS_ZOMBIE]

    def megabytes(self):
        return sum(of_each(self.processes(), lambda each: each.memory_full_info().pss)) / 1e6

    def cpu(self):
        """Seconds so far."""
        product = sum(of_each([psutil.Process(1), *self.processes()], cpu_seconds))
        return {"product": product, "driver": time.process_time(), "model": cpu_seconds(self.model)}

    def settle(self, seconds=10):
        """Let the product finish what it does in the background, so that the next timing does not pay for it."""
        for _ in range(seconds * 2):
            before = self.cpu()["product"]
            time.sleep(0.5)
            if self.cpu()["product"] - before < 0.05:
                return

    def end_product(self):
        """Asks first, so that the next start has no crash to recover from."""
        of_each(self.processes(), psutil.Process.terminate)
        deadline = time.monotonic() + 3
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.05)
        until(lambda: not of_each(self.processes(), psutil.Process.kill))

    def request_sizes(self):
        return httpx2.get(f"{self.model_url}/sizes", trust_env=False).json()
