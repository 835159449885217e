"""What must hold after any crash."""

import json
import re
import signal
from collections import Counter

import psutil

from tests.crashes.viewer import unwrapped
from tests.support.server import of_kind
from tests.support.waiting import until


def kill_and_outlast(process):
    """Kills it alone, and returns the command lines of the processes below it, once they have all gone too."""
    # Frozen first, so that it cannot start another between the count and the kill.
    process.send_signal(signal.SIGSTOP)
    below = {child: _command_line(child) for child in psutil.Process(process.pid).children(recursive=True)}
    process.kill()
    process.wait()
    process.stdout.close()
    try:
        until(lambda: not any(map(_command_line, below)), 10)
    except AssertionError:
        raise AssertionError(f"These survived: {[*filter(None, map(_command_line, below))]}") from None
    return list(below.values())


def _command_line(process):
    """Empty once it has ended."""
    try:
        return " ".join(process.cmdline()) if process.is_running() else ""
    except psutil.NoSuchProcess:
        return ""


def shown_is_stored(shown, stored):
    shown = [event for event in shown if event["kind"] != "error"]
    assert shown == stored[: len(shown)], "An event that was shown is lost or changed."
    assert [event["seq"] for event in stored] == list(range(1, len(stored) + 1))


def effects_happened_once(workspace, stored):
    effects = Counter((workspace / "effects").read_text().split() if (workspace / "effects").exists() else ())
    assert set(effects.values()) <= {1}, f"An effect happened twice: {effects}"
    results = {result["id"]: result for result in of_kind("tool_result", unwrapped(stored))}
    for call in of_kind("tool_call", unwrapped(stored)):
        result = results[call["id"]]
        for effect in re.findall(r"effect-\d+", call["arguments"].get("command", "")):
            happened = effects.pop(effect, 0)
            assert happened or result["is_error"], f"{effect} is reported and never happened."
            assert not (happened and result["refused"]), f"{effect} happened, and the log says that it did not."
    assert not effects, f"No stored call explains {effects}."


def no_request_came_twice(requests):
    sent = Counter(json.dumps(request["messages"]) for request in requests)
    assert set(sent.values()) <= {1}, f"A request was made twice: {sent.most_common(1)}"


def ledger_is_right(query, provider, name, person_id, budget):
    mine = f"FROM budgets_charge WHERE payer_id = {person_id}"
    until(lambda: not query(f"SELECT id {mine} AND cost IS NULL"), 30)
    charges = query(f"SELECT cost, estimated, held {mine}")
    spent, counted = sum(row[0] for row in charges), [cost for cost, estimated, _ in charges if cost and not estimated]
    assert sum(counted) <= provider.bills[name] <= spent <= budget, "The ledger is under the bill, or over the budget."
    assert len(counted) <= provider.counts[name] <= len(charges), "A request has two charges, or none."
    assert all(cost <= held for cost, _, held in charges)
    tallies = query("SELECT spent, held FROM budgets_tally WHERE key LIKE ?", f"%person/{person_id}/%")
    # Each charge counts towards one day and one month.
    assert [sum(column) for column in zip(*tallies, strict=True)] == [2 * spent, 0], "A hold was not settled once."
