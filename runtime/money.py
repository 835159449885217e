"""Amounts are whole billionths of a dollar, which is finer than any price per token."""

import math
import re
from decimal import Decimal

UNITS_PER_USD = 10**9
GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def from_usd(usd: float | Decimal) -> int:
    return math.ceil(Decimal(str(usd)) * UNITS_PER_USD)


def to_usd(amount: int) -> float:
    return amount / UNITS_PER_USD


def dollars(amount: int) -> str:
    """Show cents, and more digits only where a small amount needs them."""
    usd = to_usd(amount)
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:,.2f}" if usd >= 1 or round(usd, 2) == usd else f"${usd:.4f}"


def as_number(typed: str) -> str:
    """Without the sign and the commas that `dollars` writes. In "2,50" the comma may be a decimal point, and stays."""
    number = typed.strip().removeprefix("$")
    return number.replace(",", "") if GROUPED.fullmatch(number) else number
