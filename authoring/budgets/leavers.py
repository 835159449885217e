"""A team's spend is the sum of its members'. What a leaver has spent moves to its own tally, and still counts."""

from collections.abc import Iterator

from django.utils import timezone

from authoring.accounts.models import Membership
from authoring.budgets import tallies
from authoring.budgets.limits import PERIODS, person_holder, team_holder


def left(instance: Membership, **_: object) -> None:
    for own, teams, share in _keys(instance):
        count = tallies.read([own])[own]
        # A call that is under way will not be settled against the team, so its worst case counts.
        if amount := count.spent + count.held:
            tallies.add([teams, share], spent=amount)


def joined(instance: Membership, created: bool, **_: object) -> None:
    """Someone who comes back must not count twice."""
    for _own, teams, share in _keys(instance) if created else ():
        if amount := tallies.read([share])[share].spent:
            tallies.add([teams, share], spent=-amount)


def _keys(membership: Membership) -> Iterator[list[str]]:
    """For today and this month: the person's tally, the team's, and the person's share of the team's."""
    person, team = person_holder(membership.person_id), team_holder(membership.team_id)
    for period in PERIODS:
        yield [tallies.key_of(holder, period, timezone.localdate()) for holder in (person, team, f"{team}/{person}")]
