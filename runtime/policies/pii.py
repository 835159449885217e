"""Keep personal details from the model."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from pydantic import Field

from runtime.policies.verdict import ALLOW, Check, Objection, Policy, Verdict

Kind = Literal["ssn", "credit_card", "email", "phone"]
NAMES = {
    "ssn": "social security numbers",
    "credit_card": "card numbers",
    "email": "e-mail addresses",
    "phone": "phone numbers",
}
# A number may follow the letter of an escape, as it does in JSON: "\n555-…".
START, END = r"(?=[\d+(])(?:(?<![\w-])(?<!\d\.)|(?<=\\[nrt]))", r"(?!\w|[.-]\d)"
INTERNATIONAL = r"\+[1-9](?:[ ()-]{0,2}\d){7,14}"
AMERICAN = r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
PATTERNS = {
    "ssn": rf"{START}\d{{3}}([- ])\d\d\1\d{{4}}{END}",
    "credit_card": rf"{START}(?=([2-6]\d{{3}}([ -]?)(?:\d{{4}}\2\d{{4}}\2\d{{4}}|\d{{6}}\2\d{{5}})){END})",
    "email": r"@(?<=[\w.+-]@)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2}",
    "phone": rf"{START}(?:{INTERNATIONAL}|{AMERICAN}){END}",
}


class DenyPii(Policy):
    """Keeps SSNs, card numbers, e-mail addresses and phone numbers from the model."""

    phases = ("request", "tool_result")

    pii_types: list[Kind] = Field(list(get_args(Kind)), min_length=1)
    action: Objection = "deny"

    async def judge(self, check: Check) -> Verdict:
        texts = list(self._bound_for_the_model(check))
        found = [NAMES[kind] for kind in self.pii_types if any(holds(text, kind) for text in texts)]
        return Verdict(self.action, f"This seems to hold personal details: {', '.join(found)}.") if found else ALLOW

    def promises(self) -> list[str]:
        kinds = ", ".join(NAMES[kind] for kind in self.pii_types)
        return [f"{'Keeps from its model' if self.action == 'deny' else 'Asks you before its model sees'}: {kinds}"]

    def _bound_for_the_model(self, check: Check) -> Iterator[str]:
        yield check.text
        transcript = check.turn.log.transcript
        if check.phase != "request":
            return
        # Along with a message go the conversation's parameters, and the history that a sub-agent is shown.
        if self.action == "deny" or not transcript.history:
            yield from map(str, transcript.tree.params.values())
        if transcript.session and len(transcript.history) == 1:
            yield transcript.history[0].text


def holds(text: str, kind: str) -> bool:
    return any(kind != "credit_card" or _passes_luhn(found[1]) for found in re.finditer(PATTERNS[kind], text))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
