"""Who spent what in a period, as far as one person may see it. It reads the totals, and never the charges."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from authoring.accounts.access import teams_run_by
from authoring.accounts.models import Membership, Person
from authoring.agents.models import UNNAMED, Agent
from authoring.budgets.limits import next_month
from authoring.budgets.models import Total

MOST_BARS = 12
MOST_DAYS_SHOWN = 92
DAY = timedelta(days=1)
UNSEEN = "A private or deleted agent"


@dataclass(frozen=True)
class Bar:
    name: str
    cost: int
    percent: float
    """Of the longest bar in its chart."""
    person_id: int | None = None


@dataclass(frozen=True)
class Report:
    total: int
    people: list[Bar]
    agents: list[Bar]
    models: list[Bar]
    times: list[Bar]
    step: str
    """Whether each of `times` is a day or a month."""


def people_seen_by(viewer: Person, only: int | None = None) -> dict[int, str]:
    people = (Person.objects.filter(id=only) if only else Person.objects).order_by("name")
    if not viewer.is_admin:
        members = Membership.objects.filter(team__in=teams_run_by(viewer)).values("person")
        people = people.filter(Q(id=viewer.id) | Q(id__in=members))
    return dict(people.values_list("id", "name"))


def agent_names(viewer: Person, ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    wanted = {each for each in ids if each}
    if viewer.is_admin:
        rows = Agent.objects.filter(id__in=wanted).values_list("id", "draft__name", "deleted")
        known = {each: f"{name or UNNAMED}{' (deleted)' * deleted}" for each, name, deleted in rows}
    else:
        agents = Agent.objects.visible_to(viewer).filter(id__in=wanted).select_related("draft", "published")
        known = {agent.id: agent.name for agent in agents.only("draft__name", "published__name")}
    unknown = "A deleted agent" if viewer.is_admin else UNSEEN
    return {None: "Testing a model", **{each: known.get(each, unknown) for each in wanted}}


def report(viewer: Person, first: date, last: date, only: int | None = None) -> Report:
    """`only` narrows it to one person."""
    people = people_seen_by(viewer, only)
    by_day = (last - first).days < MOST_DAYS_SHOWN
    on_models = _totals("model", list(people), first, last)
    by_payer, by_model = Counter[int](), Counter[str]()
    for payer, model, cost in on_models.values_list("payer", "name").annotate(Sum("cost")):
        by_payer[payer] += cost
        by_model[model] += cost
    total = by_payer.total()

    dearest = sorted(_on_agents(list(people), first, last).items(), key=lambda each: (-each[1], each[0]))[:MOST_BARS]
    by_agent = {UUID(name) if name else None: cost for name, cost in dearest}
    names = _told_apart(viewer, agent_names(viewer, by_agent))

    by_time = dict.fromkeys(_starts(first, last, by_day), 0)
    over_time = _between("model", "day", list(people), first, last + DAY)
    for start, cost in (
        (Total.objects.filter(over_time) if by_day else on_models).values_list("start").annotate(Sum("cost"))
    ):
        by_time[start if by_day else start.replace(day=1)] += cost
    payers = _ranking([(people[each], cost) for each, cost in by_payer.most_common(MOST_BARS)], total)
    ids = {name: id for id, name in people.items()}
    return Report(
        total,
        people=[replace(bar, person_id=ids.get(bar.name)) for bar in payers],
        agents=_ranking([(names[each], cost) for each, cost in by_agent.items()], total),
        models=_ranking(by_model.most_common(MOST_BARS), total),
        times=_bars([(f"{x.day} {x:%b}" if by_day else f"{x:%b %Y}", cost) for x, cost in by_time.items()]),
        step="day" if by_day else "month",
    )


def _told_apart(viewer: Person, names: dict[UUID | None, str]) -> dict[UUID | None, str]:
    """Agents of one name also get their owners'."""
    uses = Counter(names.values())
    seen = Agent.objects.all() if viewer.is_admin else Agent.objects.visible_to(viewer)
    owners = seen.filter(id__in=[each for each in names if each]).values_list("id", "owner__name")
    return names | {each: f"{names[each]} ({owner})" for each, owner in owners if uses[names[each]] > 1}


def _on_agents(payers: list[int], first: date, last: date) -> Counter[str]:
    """For most of the installation, it is quicker to take the few others off everyone's sum."""

    def of(some: list[int]) -> Counter[str]:
        return Counter(dict(_totals("agent", some, first, last).values_list("name").annotate(Sum("cost"))))

    others = list(Person.objects.exclude(id__in=payers).values_list("id", flat=True)[: len(payers)])
    return of([Total.ALL_PAYERS]) - of(others) if len(others) < len(payers) else of(payers)


def _totals(kind: str, payers: list[int], first: date, last: date) -> QuerySet[Total]:
    """Whole months where the period covers them, and days at its two ends."""
    end = next_month(last) if last >= timezone.localdate() else last + DAY
    months_from = min(end, first if first.day == 1 else next_month(first))
    months_to = max(months_from, end.replace(day=1))
    return Total.objects.filter(
        _between(kind, "day", payers, first, months_from)
        | _between(kind, "month", payers, months_from, months_to)
        | _between(kind, "day", payers, months_to, end)
    )


def _between(kind: str, period: str, payers: list[int], start: date, end: date) -> Q:
    return Q(kind=kind, period=period, payer__in=payers if start < end else [], start__gte=start, start__lt=end)


def _starts(first: date, last: date, by_day: bool) -> Iterator[date]:
    start = first if by_day else first.replace(day=1)
    while start <= last:
        yield start
        start = start + DAY if by_day else next_month(start)


def _ranking(dearest: list[tuple[str, int]], total: int) -> list[Bar]:
    """The rest has no bar, or it would dwarf those that have a name."""
    rest = total - sum(cost for _, cost in dearest)
    return _bars([each for each in dearest if each[1]]) + ([Bar("All others", rest, 0)] if rest > 0 else [])


def _bars(costs: list[tuple[str, int]]) -> list[Bar]:
    most = max((cost for _, cost in costs), default=0) or 1
    return [Bar(name, cost, round(100 * cost / most, 1)) for name, cost in costs]
