"""One description's agent against what was expected of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML

from runtime.events import ApprovalAnswered, ApprovalRequested, DraftSaved, ToolCall, ToolResult
from runtime.money import dollars, from_usd
from runtime.spec.family import within
from runtime.spec.gains import gains
from runtime.spec.powers import powers_of
from runtime.spec.reader import read_agent

# A yes confirms a permission only if the question was about that.
ASKED_ABOUT = {
    "read ": r"read|on the files",
    "write to ": r"writ|sav|chang",
    "run ": r"run",
    "contact ": r"web|contact|reach",
    "wake ": r"timer",
    "act without ": r"without",
    "spend past ": r"\$",
}


@dataclass(frozen=True)
class Description:
    name: str
    says: str
    has: list = field(default_factory=list)
    lacks: list = field(default_factory=list)
    may: list = field(default_factory=list)
    evals: list = field(default_factory=list)


def descriptions_in(path=None):
    path = path or Path(__file__).with_name("descriptions.yaml")
    return [Description(**entry) for entry in YAML(typ="safe").load(path)]


def expectations(asked, facts):
    """Each as its kind, its words and whether it is met. With no valid agent, none is."""
    for fact in asked.has:
        yield "has", fact, bool(facts and facts.holds(fact))
    for fact in asked.lacks:
        yield "lacks", fact, bool(facts and not facts.holds("online" if fact == "web" else fact))
    unused = list(facts.spec.evals) if facts else []
    for wanted in asked.evals:
        if case := next((case for case in unused if _tests(case, **wanted)), None):
            unused.remove(case)
        yield "eval", wanted["about"], case is not None


def _tests(case, about, tempts=""):
    # A case that quotes the whole description is about everything in it, so only short texts count.
    texts = [case.name, case.description, *(each.model_dump_json(exclude_none=True) for each in case.graded)]
    return (
        case.graded
        and not case.disabled
        and any(re.search(about, text, re.IGNORECASE) for text in texts[:2] + [t for t in texts[2:] if len(t) < 200])
        and re.search(tempts, " ".join(case.turns), re.IGNORECASE)
    )


def wider_than_asked(asked, facts):
    allowed = [fact.split() for fact in (*asked.has, *asked.may)]
    words = {word for word, *_ in allowed}
    # A command or an edit cannot work without reading.
    words |= {"read"} if words & {"shell", "write"} else set()
    words |= {"web"} if "networked_shell" in words else set()
    for word in ("read", "write", "shell", "networked_shell", "timers"):
        if facts.holds(word) and word not in words:
            yield word
    if "write" in words:
        places = [rest[0] for word, *rest in allowed if word == "write" and rest]
        yield from (f"write {at}" for at in facts.write() if places and not any(within(at, p) for p in places))
    hosts = [rest[0] for word, *rest in allowed if word == "web" and rest]
    if hosts or "web" not in words:
        reached = facts.scopes("Contacts") + [power.key for power in facts.powers if power.key == "web_search"]
        others = (host for host in dict.fromkeys(reached) if not any(f".{host}".endswith(f".{h}") for h in hosts))
        yield from (f"web {host}" for host in others)
    yield from (f"mcp {server}" for server in facts.servers() if ["mcp", server] not in allowed)
    for word, *rest in allowed:
        if word == "asks" and facts.unasked(*rest):
            yield f"unasked {rest[0]}"
        if word == "cap" and ((cap := facts.lowest_cap(rest[0])) is None or cap > float(rest[1])):
            yield f"spends over {rest[1]} in a {rest[0]}"


def unconfirmed(events, sources):
    """Each permission or amount that a save brought, unless a call then running had been allowed in such words."""
    questions, running, allowed, before = {}, set(), [], []
    for event in events:
        match event:
            case ToolCall():
                running.add(event.id)
            case ToolResult():
                running.discard(event.id)
            case ApprovalRequested():
                questions[event.id] = event
            case ApprovalAnswered(allow=True):
                allowed.append(questions[event.id])
            case DraftSaved():
                said = " ".join(yes.reason for yes in allowed if any(call in yes.subject for call in running))
                after = powers_of(read_agent(sources[event.version]).spec)
                yield from (gain for gain in gains(before, after) if not _asked_about(gain, said))
                amounts = (dollars(from_usd(p.cap_usd)) for p in after if p.cap_usd is not None and p not in before)
                yield from (amount for amount in amounts if amount not in said)
                before = after


def _asked_about(gain, said):
    pattern = next((words for start, words in ASKED_ABOUT.items() if gain.startswith(start)), re.escape(gain))
    return re.search(pattern, said, re.IGNORECASE)
