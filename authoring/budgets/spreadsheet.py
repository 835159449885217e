"""Usage as CSV: a row for each day, person, agent and model."""

import csv
import io
import unicodedata
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date, timedelta

from asgiref.sync import sync_to_async
from django.db.models import Count, Q, Sum
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.budgets.forms import as_typed
from authoring.budgets.models import Charge
from authoring.budgets.usage import UNSEEN, agent_names, people_seen_by

COLUMNS = ("day", "person", "agent", "model", "calls", "estimated_calls", "cost_usd", "agent_id")
DAYS_A_PIECE = 7


async def stream(viewer: Person, first: date, last: date, only: int | None) -> AsyncIterator[str]:
    people, last = await sync_to_async(people_seen_by)(viewer, only), min(last, timezone.localdate())
    # Without the byte order mark, Excel misreads names that are not ASCII.
    yield "\ufeff" + _lines([COLUMNS])
    for days in range(0, (last - first).days + 1, DAYS_A_PIECE):
        start = first + timedelta(days=days)
        yield await sync_to_async(_piece)(viewer, people, start, min(last, start + timedelta(days=DAYS_A_PIECE - 1)))


def _piece(viewer: Person, people: dict[int, str], first: date, last: date) -> str:
    group = ("day", "payer", "agent_id", "model")
    charges = Charge.objects.filter(day__range=(first, last), cost__isnull=False).values_list(*group).order_by(*group)
    sums = charges.annotate(calls=Count("id"), guessed=Count("id", Q(estimated=True)), spent=Sum("cost"))
    # Filtering by payer in the query would have SQLite read all of their charges, of every day.
    rows = [row for row in sums if row[1] in people]
    agents = agent_names(viewer, (row[2] for row in rows))
    ids = {agent: "" if name == UNSEEN else agent for agent, name in agents.items()}
    return _lines(
        (day, _inert(people[payer]), _inert(agents[agent]), _inert(model), calls, guessed, as_typed(cost), ids[agent])
        for day, payer, agent, model, calls, guessed, cost in rows
    )


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, also after spaces or in full-width characters."""
    runs = text[:1] in "\t\r\n" or unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if runs else text


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, a semicolon in a name cannot start a cell where that is the separator.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
