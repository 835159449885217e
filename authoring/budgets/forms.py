from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone

from runtime.money import UNITS_PER_USD, as_number, from_usd

MOST_USD = 1_000_000
LONGEST_PERIOD_DAYS = 5 * 366


class Usd(forms.DecimalField):
    """Dollars in, the ledger's units out."""

    def __init__(self, least: Decimal = Decimal(0), **options: Any) -> None:
        messages = {"invalid": "Enter an amount such as 2.50 or 1500."}
        super().__init__(min_value=least, max_value=MOST_USD, decimal_places=9, error_messages=messages, **options)

    def clean(self, value: Any) -> int | None:
        usd = super().clean(as_number(value or ""))
        return None if usd is None else from_usd(usd)


def as_typed(amount: int | None) -> str:
    text = "" if amount is None else f"{(Decimal(amount) / UNITS_PER_USD).normalize():f}"
    return f"{text}0" if text[-2:-1] == "." else text


class LimitsForm(forms.Form):
    daily = Usd(label="Dollars a day", required=False)
    monthly = Usd(label="Dollars a month", required=False)


class TopUpForm(forms.Form):
    amount = Usd(Decimal("0.01"), label="Dollars to add")


class CorrectionForm(forms.Form):
    cost = Usd(label="What it really cost")
    reason = forms.CharField(max_length=300)


class UsageForm(forms.Form):
    """With no dates, this month so far."""

    first = forms.DateField(label="From", required=False)
    last = forms.DateField(label="To", required=False)
    person = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def clean(self) -> dict[str, Any]:
        last = self.cleaned_data.get("last") or timezone.localdate()
        first = self.cleaned_data.get("first") or last.replace(day=1)
        if first > last:
            raise forms.ValidationError("The period ends before it begins.")
        if (last - first).days > LONGEST_PERIOD_DAYS or not date(2000, 1, 1) <= first <= last < date(3000, 1, 1):
            raise forms.ValidationError("Choose a period of at most five years, from the year 2000 on.")
        return self.cleaned_data | {"first": first, "last": last}


class ChargesForm(UsageForm):
    estimated = forms.BooleanField(required=False)
    before = forms.IntegerField(required=False)
