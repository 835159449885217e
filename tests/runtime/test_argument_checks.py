import itertools
import time

from runtime.tools import validation


def test_one_long_pause_of_the_process_does_not_refuse_good_arguments(monkeypatch):
    clock = itertools.chain([0], itertools.repeat(2 * validation.CPU_SECONDS))
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    assert validation.fault_in({"type": "object"}, {}) is None
