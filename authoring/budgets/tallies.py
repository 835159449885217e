"""The sums that every model call reads and writes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple
from uuid import UUID

from authoring.budgets.models import Total
from authoring.storage.sql import marks, run, select
from runtime.ledger import Period


class Count(NamedTuple):
    spent: int = 0
    held: int = 0
    topped_up: int = 0


def key_of(holder: str, period: Period, day: date) -> str:
    return f"{holder}/{day}" if period == "day" else f"month/{holder}/{day:%Y-%m}"


def read(keys: Sequence[str]) -> defaultdict[str, Count]:
    rows = select(f"SELECT key, spent, held, topped_up FROM budgets_tally WHERE key IN ({marks(len(keys))})", keys)
    return defaultdict(Count, {key: Count(*count) for key, *count in rows})


def of_members(team_ids: Sequence[int], period: Period, day: date) -> defaultdict[int, Count]:
    """What each team's present members have spent, so that a new team or a new limit misses nothing."""
    rows = select(
        "SELECT team_id, SUM(spent), SUM(held) FROM accounts_membership "
        f"JOIN budgets_tally ON key = %s || person_id || %s WHERE team_id IN ({marks(len(team_ids))}) GROUP BY team_id",
        [*key_of("person/*", period, day).split("*"), *team_ids],
    )
    return defaultdict(Count, {team: Count(int(spent), int(held)) for team, spent, held in rows})


def add(keys: Iterable[str], spent: int = 0, held: int = 0, topped_up: int = 0) -> None:
    _add("budgets_tally", ["key"], ["spent", "held", "topped_up"], [(key, spent, held, topped_up) for key in keys])


def add_to_totals(payer_id: int, agent_id: UUID | None, model: str, day: date, cost: int) -> None:
    agent = agent_id.hex if agent_id else ""
    rows = [
        (kind, period, payer, start.isoformat(), name, cost)
        for kind, payer, name in (
            ("model", payer_id, model),
            ("agent", payer_id, agent),
            ("agent", Total.ALL_PAYERS, agent),
        )
        for period, start in (("day", day), ("month", day.replace(day=1)))
    ]
    _add("budgets_total", ["kind", "period", "payer", "start", "name"], ["cost"], rows)


def _add(table: str, key: list[str], amounts: list[str], rows: list[tuple[Any, ...]]) -> None:
    """Rows are locked in the order given, so sorting them keeps two transactions from waiting for each other."""
    row = f"({marks(len(key + amounts))})"
    sums = ", ".join(f"{amount} = {table}.{amount} + excluded.{amount}" for amount in amounts)
    run(
        f"INSERT INTO {table} ({', '.join(key + amounts)}) VALUES {marks(len(rows), row)} "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {sums}",
        [value for each in sorted(rows) for value in each],
    )
