"""Spend without a model."""

from authoring.budgets import ledger
from authoring.budgets.limits import standings_of
from runtime.ledger import Bill, Claim
from runtime.money import from_usd


def spend(person, usd, agent=None, model="m", **bill):
    hold = ledger.hold(person.id, agent and agent.id, Claim(model, from_usd(usd), from_usd(usd)))
    ledger.settle(hold, Bill(from_usd(usd), **bill))
    return hold.id


def spent_today(person_id):
    return standings_of(person_id)[0].spent
