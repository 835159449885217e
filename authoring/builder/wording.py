"""What plain code reads in a person's English, because a small model garbles amounts, names and every "not"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from runtime.harnesses.names import canonical
from runtime.harnesses.vendors import VENDORS
from runtime.ledger import Period

Need = Literal["read files", "write files", "run commands", "web", "timers"]
Span = Literal["conversation"] | Period

# Some patterns take quadratic time.
LONGEST_SENTENCE = 600
UP_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERS = {"half a": 0.5, "a": 1, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
NUMBERS |= {word: number for number, word in enumerate(UP_TO_TEN, 1)}


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)", re.IGNORECASE)


FIGURE = r"\d{1,3},\d{3}|\d{0,5}[.,]\d{1,3}|\d{1,5}"
MONEY = _words(
    rf"(?:\$|usd ?)(?P<after>{FIGURE})(?![.,]?\d)"
    rf"|(?<![.,])(?P<before>{FIGURE}|(?:{'|'.join(NUMBERS)})(?= )) ?(?:(?P<cents>cents?|c|¢)|dollars?|bucks?|usd|\$)"
)
SPENDING = _words(r"budget\w*|cap(?:s|ped)?|limit\w*|spend\w*|max\w*|tops|at most|stop at|(?:should|may|keep) costs?")
CEILING = _words(r"under|below|up to|(?:no|not|n't)\b.{0,20}(?:more than|over|exceed)")
EACH = r"(?:\b(?:per|a|an|each|every|this)\s+|/\s*)"
SPANS: dict[Span, re.Pattern[str]] = {
    "conversation": re.compile(rf"{EACH}(?:conversation|chat|session|run|use|time)\b", re.IGNORECASE),
    "day": re.compile(rf"{EACH}day\b|\bdaily\b", re.IGNORECASE),
    "week": re.compile(rf"{EACH}week\b|\bweekly\b", re.IGNORECASE),
    "month": re.compile(rf"{EACH}mo(?:nth)?\b|\bmonthly\b", re.IGNORECASE),
    "year": re.compile(rf"{EACH}year\b|\b(?:yearly|annual)", re.IGNORECASE),
}

NEGATED = re.compile(
    r"(?:\b(?:no|not|never|nothing|without|cannot|dont)\b|\w+n't\b).*?(?=[,;:()]| - | but |$)", re.IGNORECASE
)
FILE_NAME = r"[\w-]+\.(?:md|txt|csv|json|ya?ml|html|log|tsv|xml|ics)"
HOST = _words(r"(?<![@.])(?:[a-z0-9-]+\.)+(?:com|org|net|gov|edu|io|dev|info|ai|co|uk|de|fr|eu)")
SAVING = r"(?:sav|stor|writ|put|append|add|export|draft|keep|record|log)\w*"
PLACES = [
    re.compile(rf"\b{SAVING}\b.*?\b(?:to|in|into|under|as) (?:the |a |my |our )?{place}", re.IGNORECASE)
    for place in (
        rf"(?:file )?(?:called |named )?({FILE_NAME})\b",
        r"([\w-]+(?:/[\w-]+)*)/(?![\w-])",
        r"(?:folder|directory) (?:called|named) ([\w-]+)",
        r"(?!the |a |my |our |same |new )([\w-]+) (?:folder|directory)",
    )
]
IN_PLACE = _words(
    r"in place|(?:edit|modif|chang|renam|mov|fix|refactor|reformat|organi[sz])\w* (?:\w+ ){0,3}"
    r"(?:files?|\w*folders?|codebase|repo\w*|project|source code)"
)
SIGNS: dict[Need, re.Pattern[str]] = {
    "read files": _words(
        r"(?:my|our|the|these|any) (?:\w+ ){0,2}(?:files?|folders?|documents|repo\w*|codebase|project|spreadsheets?)"
        r"|upload\w*|attach\w*|workspace|pdfs?|csvs?|read (?:\w+ )?files"
    ),
    "write files": _words(r"sav(?:e|es|ing) (?:it|them|the|its|my|files)|(?:to|in|into|as) an? (?:\w+ )?file"),
    "run commands": _words(
        r"(?:run|runs|running|execut\w+) (?:\w+ ){0,2}(?:commands?|scripts?|tests?|code|programs?)"
        r"|(?:with|using|uses?|runs?) (?:an? |the )?(?:bash|shell|git|make|curl|npm|pip|pytest|python script)"
        r"|(?:pip|npm) install"
    ),
    "web": _words(r"internet|online|web|websites?|web ?pages?|sites?|urls?|brows\w+|https?"),
    "timers": _words(
        r"timers?|remind\w* me|hourly|(?:every|once an?) (?:\w+ )?(?:min|minutes?|hours?|morning|evening|night)"
        r"|in \w+ (?:minutes|hours)"
    ),
}
# After a "no" or a "never".
RULED_OUT: dict[Need, re.Pattern[str]] = {
    "read files": _words(r"tools|file access|no files|(?:read|access|see|open|look)\w* (?:\w+ ){0,2}files"),
    "write files": _words(r"tools|file access|no files|(?:writ|overwrit|sav|edit|modif|chang|touch|alter)\w*"),
    "run commands": _words(r"tools|run|running|execut\w+|commands?|shell"),
    "web": _words(r"tools|internet|online|web|network|brows\w+"),
    "timers": _words(r"tools|timers?"),
}
KEEPING = _words(r"files?|folders?|director(?:y|ies)|disk|(?:sav|stor|export|append|record)\w*")
DOWNLOADS = _words(r"curl|wget|clon(?:e|es|ing)|install\w*|download(?:ing)?|(?:shell|commands?) (?:\w+ ){1,2}internet")
APPROVAL = _words(
    r"approv\w+|permission|confirm\w*|my (?:ok|okay|go-ahead)|check(?:s|ing)? (?:in|with me)"
    r"|ask(?:s|ing)?(?: me)?(?: first| before| each time| every time|$)"
)
RULE_WORD = _words(r"(?<!\bI )(?<!\bI've )(?<!\bwe )(?<!\bnot )(?<!\bif )(?:never(?! mind)|always|only)")
SUBJECT = r"(?:(?:please )?make sure )?(?:(?:it|you|the agent) )?(?:(?:must|should|may|can|will) )?"
NEXT_RULE = re.compile(
    rf"(?:[,;:]| -| and| but| so| that| which){{1,3}} (?={SUBJECT}(?:never|always|only)\b)", re.IGNORECASE
)


def sentences(text: str) -> list[str]:
    plain = re.sub(r"\b([mM]ax)\. (?=\$?\d)", r"\1 ", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    parts = re.split(r"(?<!e\.g)(?<!i\.e)[.!?]{1,9}(?:\s|$)|\n(?! *[a-z])", plain)
    return [sentence for part in parts if (sentence := " ".join(part.split()).lstrip("-*• ")[:LONGEST_SENTENCE])]


def gist_of(text: str) -> str:
    """Its first sentence, and the next ones if that is only a greeting or a title."""
    gist = ""
    for sentence in sentences(text):
        gist = f"{gist} {sentence}.".strip() if len(gist) < 30 else gist
    return gist[:200]


def budgets_in(text: str, any_amount: bool = False) -> dict[Span, float]:
    """Only the amounts that limit spending. "Shipping is $8" does not."""
    budgets: dict[Span, float] = {}
    for sentence in sentences(text):
        for clause in re.split(r", | and |; ", sentence):
            if found := MONEY.search(clause):
                span = next((span for span, words in SPANS.items() if words.search(clause)), None)
                alone = len(sentence.split()) <= 5 and not re.search(r"\b(?:is|are|costs)\b", sentence)
                ceiling = span and CEILING.search(clause)
                small = span == "conversation" or found["cents"]
                if any_amount or SPENDING.search(sentence) or ceiling or small or alone:
                    budgets[span or "conversation"] = _usd(found)
    return budgets


def _usd(found: re.Match[str]) -> float:
    figure = (found["after"] or found["before"]).lower()
    number = NUMBERS.get(figure) or re.sub(r",(?=\d{3})", "", figure).replace(",", ".")
    return float(Decimal(number) / (100 if found["cents"] else 1))


def needs_in(text: str) -> set[Need]:
    wanted = _affirmed(text)
    needs = {need for need, signs in SIGNS.items() if signs.search(wanted)}
    named: dict[Need, list[str]] = {"write files": places_in(text), "web": hosts_in(text)}
    return needs | {need for need in named if named[need]}


def ruled_out_in(text: str) -> set[Need]:
    denied = ". ".join(_denials(text))
    denied += " internet" * bool(_words("offline").search(text)) + " write" * bool(_words("read.only").search(text))
    return {need for need, signs in RULED_OUT.items() if signs.search(denied)}


def speaks_of_keeping(text: str) -> bool:
    return bool(KEEPING.search(_affirmed(text)))


def names_a_server(text: str) -> bool:
    return bool(_words("mcp").search(text))


def places_in(text: str) -> list[str]:
    """The files and folders that it is to write. `.` is the whole workspace."""
    wanted = _affirmed(text)
    named = (found[1] for sentence in wanted.split("\n") for place in PLACES for found in place.finditer(sentence))
    return list(dict.fromkeys(named)) or ["."] * bool(IN_PLACE.search(wanted))


def hosts_in(text: str) -> list[str]:
    """A bare domain comes with its www, to which it often redirects."""
    named = [host.lower() for host in HOST.findall(_affirmed(text))]
    return list(dict.fromkeys([*named, *(f"www.{host}" for host in named if host.count(".") == 1)]))


def downloads_in(text: str) -> bool:
    """Whether its commands need the network, which is far more than reading pages."""
    return bool(DOWNLOADS.search(_affirmed(text))) and "web" not in ruled_out_in(text)


def asking_in(text: str) -> bool | None:
    """Whether it is to ask before it acts, if the text says."""
    # "Never act without asking" has two negations.
    said = [(bool(APPROVAL.search(denial)), " without " in denial) for denial in _denials(text)]
    if APPROVAL.search(_affirmed(text)) or (True, True) in said:
        return True
    return False if (True, False) in said else None


def rules_in(text: str) -> list[str]:
    """Each "always", "never" and "only", in the person's own words."""
    parts = (part for sentence in sentences(text) for part in NEXT_RULE.split(sentence) if RULE_WORD.search(part))
    rules = (re.sub(rf"^{SUBJECT}(?=never|always|only)", "", part, flags=re.IGNORECASE) for part in parts)
    return list(dict.fromkeys(f"{rule[0].upper()}{rule[1:]}." for rule in rules))


def forbidden_by(rule: str) -> str:
    """The words after its "never"."""
    return "".join(_words("never").split(rule, maxsplit=1)[1:]).strip(" .")


def share_a_subject(one: str, other: str) -> bool:
    stems = [set(re.findall(r"\b(\w{4})", text.lower())) for text in (one, other)]
    return bool(stems[0] & stems[1] - {"with", "that", "this", "what", "your", "them", "they", "abou", "anyt", "from"})


def _denials(text: str) -> Iterator[str]:
    return (denial for sentence in sentences(text) for denial in NEGATED.findall(sentence))


def _affirmed(text: str) -> str:
    return "\n".join(NEGATED.sub("", sentence) for sentence in sentences(text))


def harness_in(text: str) -> str | None:
    """The harness that a message asks for, if that is all it asks."""
    asked = re.fullmatch(
        r"(?:please )?(?:use|(?:run|switch|move|change)(?: it| this| the agent| (?:the |its )?harness)?"
        r"(?: back)? (?:on|to)) (?:the )?(.{2,30}?)(?: harness)?(?: instead)?(?:,? please)?[.!]?",
        " ".join(text.lower().split()),
    )
    if asked is None:
        return None
    by_title = {vendor.title.lower(): name for name, vendor in VENDORS.items()}
    name = by_title.get(asked[1]) or canonical(asked[1].replace(" ", "-"))
    return name if name in ("api", *VENDORS) else None
