"""What one version of an agent can do that another cannot."""

from collections.abc import Sequence

from runtime.spec.destinations import CHANGED, only_setup_differs
from runtime.spec.family import within
from runtime.spec.powers import Power


def gains(before: Sequence[Power], after: Sequence[Power]) -> list[str]:
    holders = {"/", *(f"{power.holder}{power.key}/" for power in after if power.topic == "Delegates")}
    same = set(before) & set(after)
    new = [p for p in after if p.words and not p.guard and p not in same and not any(_covers(old, p) for old in before)]
    lost = [p for p in before if p.guard and p.holder in holders and not any(_keeps(now, p) for now in after)]
    known = [power.key for power in before if power.topic == "Secrets"]
    return list(dict.fromkeys(power.words + CHANGED * only_setup_differs(power.key, known) for power in (*new, *lost)))


def listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _covers(old: Power, new: Power) -> bool:
    # A sub-agent is bound by every policy of those above it, so it may have whatever they had.
    if (old.topic, old.key) != (new.topic, new.key) or not old.words or not new.holder.startswith(old.holder):
        return False
    if old.topic in ("Reads", "Changes"):
        return within(new.scope, old.scope)
    return old.scope in (new.scope, "*") or (old.scope.startswith("*.") and new.scope.endswith(old.scope[1:]))


def _keeps(now: Power, guard: Power) -> bool:
    as_low = guard.cap_usd is None or (now.cap_usd is not None and now.cap_usd <= guard.cap_usd)
    return now.guard and (now.key, now.holder) == (guard.key, guard.holder) and as_low
