"""The daily and monthly limits of people, teams and agents, and how each stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from authoring.accounts.models import EVERYONE, Person
from authoring.budgets import tallies
from authoring.budgets.models import Budget
from authoring.storage import sql
from runtime.ledger import Limit, Period
from runtime.money import dollars, from_usd

NEWCOMERS = "newcomers"
FIRST_DAILY_LIMIT = from_usd(10)
NEAR = 0.8
PERIODS: tuple[Period, Period] = ("day", "month")


@dataclass(frozen=True)
class Limits:
    holder: str
    daily: int | None = None
    monthly: int | None = None
    team_id: int | None = None
    team_name: str = ""


@dataclass(frozen=True)
class Standing:
    """One holder's limit in the present day or month."""

    limits: Limits
    period: Period
    today: date
    spent: int
    held: int
    topped_up: int

    @property
    def key(self) -> str:
        return tallies.key_of(self.limits.holder, self.period, self.today)

    @property
    def amount(self) -> int | None:
        usual = self.limits.daily if self.period == "day" else self.limits.monthly
        return None if usual is None else usual + self.topped_up

    @property
    def used(self) -> float:
        return 0 if self.amount is None else min(1, self.spent / self.amount) if self.amount else 1

    @property
    def near(self) -> bool:
        return self.used >= NEAR

    @property
    def name(self) -> str:
        budget, team = "daily budget" if self.period == "day" else "monthly budget", self.limits.team_name
        if team:
            return f"everyone's shared {budget}" if team == EVERYONE else f"the team {team}'s {budget}"
        return f"your {budget}" if self.limits.holder.startswith("person/") else f"this agent's {budget}"

    @property
    def lapses(self) -> date:
        return self.today + timedelta(days=1) if self.period == "day" else next_month(self.today)

    @property
    def resets(self) -> str:
        when = "at midnight" if self.period == "day" else f"on 1 {self.lapses:%B} at 00:00"
        return f"{when} ({settings.TIME_ZONE})"

    def limit(self) -> Limit:
        amount = self.amount or 0
        refusal = (
            f"What is left of {self.name} of {dollars(amount)} cannot cover more. "
            f"It starts again {self.resets}, or an admin can raise it."
        )
        return Limit(self.key, amount, refusal)


def next_month(day: date) -> date:
    return (day.replace(day=1) + timedelta(days=31)).replace(day=1)


def person_holder(person_id: int) -> str:
    return f"person/{person_id}"


def team_holder(team_id: int) -> str:
    return f"team/{team_id}"


def agent_holder(agent_id: UUID) -> str:
    return f"agent/{agent_id.hex}"


def limits_on(person_id: int, agent_id: UUID | None = None) -> list[Limits]:
    """The person's own, and then any of their teams' and the agent's."""
    own = person_holder(person_id)
    rows = sql.select(
        "SELECT holder, daily, monthly, team_id, '' FROM budgets_budget WHERE holder IN (%s, %s, %s) UNION ALL "
        "SELECT holder, daily, monthly, team.id, team.name FROM accounts_membership AS member "
        "JOIN budgets_budget AS budget ON budget.team_id = member.team_id "
        "JOIN accounts_team AS team ON team.id = member.team_id WHERE member.person_id = %s",
        [own, NEWCOMERS, agent_holder(agent_id) if agent_id else own, person_id],
    )
    found = {row[0]: Limits(*row) for row in rows}
    usual = found.pop(NEWCOMERS, Limits(NEWCOMERS, FIRST_DAILY_LIMIT))
    return [found.pop(own, Limits(own, usual.daily, usual.monthly)), *found.values()]


def standings(all_limits: Sequence[Limits], today: date) -> list[Standing]:
    """For each holder, the day and then the month."""
    counts = tallies.read([tallies.key_of(each.holder, period, today) for each in all_limits for period in PERIODS])
    teams = [each.team_id for each in all_limits if each.team_id]
    members = {period: tallies.of_members(teams, period, today) for period in PERIODS if teams}

    def standing(limits: Limits, period: Period) -> Standing:
        own = counts[tallies.key_of(limits.holder, period, today)]
        theirs = members[period][limits.team_id] if limits.team_id else tallies.Count()
        return Standing(limits, period, today, own.spent + theirs.spent, own.held + theirs.held, own.topped_up)

    return [standing(each, period) for each in all_limits for period in PERIODS]


def standings_of(person_id: int, agent_id: UUID | None = None) -> list[Standing]:
    """The first is the person's own day."""
    return standings(limits_on(person_id, agent_id), timezone.localdate())


def nearest(among: Sequence[Standing]) -> Standing | None:
    return max((each for each in among if each.near), key=lambda each: each.used, default=None)


def for_newcomers() -> Limits:
    row = Budget.objects.filter(holder=NEWCOMERS).values_list("daily", "monthly").first()
    return Limits(NEWCOMERS, *(row or (FIRST_DAILY_LIMIT, None)))


@transaction.atomic
def set_limits(holder: str, daily: int | None, monthly: int | None) -> None:
    kind, _, number = holder.partition("/")
    if holder == NEWCOMERS:
        # Those who are here already keep what they have.
        old, people = for_newcomers(), Person.objects.values_list("id", flat=True)
        kept = [Budget(holder=person_holder(each), daily=old.daily, monthly=old.monthly) for each in people]
        Budget.objects.bulk_create(kept, ignore_conflicts=True)
    if kind in ("team", "agent") and daily is None and monthly is None:
        Budget.objects.filter(holder=holder).delete()
    else:
        limits = {"team_id": int(number) if kind == "team" else None, "daily": daily, "monthly": monthly}
        Budget.objects.update_or_create(holder=holder, defaults=limits)


def set_daily(person_id: int, amount: int | None) -> None:
    set_limits(person_holder(person_id), amount, limits_on(person_id)[0].monthly)
