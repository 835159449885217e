"""Finding keys in text. No pattern can match one text in many ways, so the time is linear."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

SHORTEST = 8
SHORTEST_OF_LETTERS = 12
SHORTEST_UNANNOUNCED = 16

SHAPES = {
    "ANTHROPIC_API_KEY": r"sk-ant-[\w-]{12,}+",
    "OPENROUTER_API_KEY": r"sk-or-[\w-]{16,}+",
    "OPENAI_API_KEY": r"sk-[\w-]{16,}+",
    "GITHUB_TOKEN": r"gh[pousr]_\w{16,}+|github_pat_\w{20,}+",
    "GITLAB_TOKEN": r"glpat-[\w-]{16,}+",
    "SLACK_TOKEN": r"(?:xox[abeprs]|xapp)-[\w-]{10,}+",
    "SLACK_WEBHOOK": r"https://hooks\.slack\.com/services/[\w/]{30,}+",
    "STRIPE_KEY": r"[sr]k_(?:live|test)_\w{12,}+|whsec_\w{20,}+",
    "AWS_ACCESS_KEY_ID": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GOOGLE_API_KEY": r"AIza[\w-]{30,}+|ya29\.[\w-]{30,}+",
    "HUGGING_FACE_TOKEN": r"hf_[A-Za-z0-9]{30,}+",
    "NPM_TOKEN": r"npm_[A-Za-z0-9]{30,}+",
    "PYPI_TOKEN": r"pypi-AgE[\w-]{30,}+",
    "DATABRICKS_TOKEN": r"dapi[a-f0-9]{32}(?:-\d)?",
    "LINEAR_API_KEY": r"lin_api_\w{30,}+",
    "NOTION_TOKEN": r"ntn_\w{30,}+",
    "SENDGRID_API_KEY": r"SG\.[\w-]{20,}+\.[\w-]{20,}+",
    "GREENROOM_TOKEN": r"gr_[\w-]{43}(?![\w-])",
    "ACCESS_TOKEN": r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+",
}
SHAPE = re.compile(rf"(?<![\w-])(?:{'|'.join(f'(?P<{name}>{shape})' for name, shape in SHAPES.items())})", re.ASCII)
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:[^-]*+(?:-[^-]++){0,8}-----END [A-Z ]{1,40}-----|(?:\s++[A-Za-z0-9+/=]{16,}+)+)"
)
URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}+:([^\s/@]{4,200}+)@")

QUOTES = "\"'`\u201c\u201d\u2018\u2019"
WORD = re.compile(rf"[^\s{QUOTES},;&\\]{{{SHORTEST},}}+")
LINE_END = re.compile(r"[ \t]*+(?:[\r\n]|\Z)|[ \t]++#")
SCHEME = re.compile(rf"\b(?:(?P<bearer>[Bb]earer)|Basic)[ \t]++(?P<value>{WORD.pattern})")
NAMED = re.compile(
    r"(?<![\w-])(?P<name>(?=[\w-]{1,80}+(?![\w-]))[\w-]*"
    r"(?:token|key|secret|password|passwd|passphrase|authorization|_pat|_pwd))(?![\w-])"
    rf"[{QUOTES}]?(?P<link>[ \t]*+[:=]|(?: (?:for|to|of)(?: [\w.-]{{1,40}}+){{1,3}}?)? is:?(?=\s)|,?(?= ))"
    rf"(?P<space>\s{{0,40}}+)(?P<quote>[{QUOTES}]?)(?:(?:bearer|basic|token) )?",
    re.IGNORECASE,
)

PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:your|here|insert|replace|dummy|sample|todo)(?![a-z])|example|placeholder|change.?me|redacted"
    r"|x{5}|0{12}|\*\*|\.\.\.|…|^\$|\$\{|^%|[<>{}\[\]()|]",
    re.IGNORECASE,
)
REFERENCE = re.compile(
    r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+|[A-Za-z_]++(?:\d[a-z_]*+)?(?:\.[A-Za-z_]++(?:\d[a-z_]*+)?)+|(?:\w++://|(?:com|org|io)\.[a-z]|arn:|env:|[.~]*+/[a-z.]++/).*"
    r"|[a-z]++\d{0,2}(?:_[a-z]++\d{0,2})+|\d{1,4}(?:-[a-z]++)+|[\d.:TZ-]++|[^@]++@[\w-]++\.[a-z.]++"
)
KEY_WORD = re.compile(r"token|key|secret|pass|credential|auth", re.IGNORECASE)
SECRET_NAME = re.compile(
    r"(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|AUTHORIZATION|_PAT|_PWD"
    r"|(?:API|ACCESS|PRIVATE|SECRET|LICEN[CS]E|AUTH|APP|SUBSCRIPTION|SIGNING|ENCRYPTION|MASTER)_?KEY)$"
)
ID_NAME = re.compile(
    r"(?:^|_)(?:PAGE|NEXT|SYNC|CONTINUATION|CURSOR|STOP|EOS|PAD|IDEMPOTENCY|PUBLIC|PUBLISHABLE|CACHE|SORT|PRIMARY"
    r"|FOREIGN|PARTITION|PROJECT|ISSUE|SPACE|OBJECT|S3)_(?:TOKEN|KEY)$"
)
FILLERS = {"MY", "OUR", "THE", "A", "AN", "THIS", "THAT", "WITH", "USE", "USING", "AND", "ITS", "NEW", "IS", "AS"}


@dataclass(frozen=True)
class Key:
    start: int
    end: int
    name: str
    """A good name to store it under."""
    value: str = field(repr=False)


def keys_in(text: str) -> list[Key]:
    """In order, and none overlapping."""
    keys: list[Key] = []
    # The sort is stable, so of two finds in one place the earlier kind gives the name.
    found = [*_private_keys(text), *_shaped(text), *_in_urls(text), *_named(text), *_after_schemes(text)]
    for key in sorted(found, key=lambda key: (key.start, -key.end)):
        if not keys or key.start >= keys[-1].end:
            keys.append(key)
    return keys


def could_be_a_key(value: str) -> bool:
    """As opposed to a word, a placeholder, or the name of something that holds a key."""
    mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    return len(value) >= SHORTEST and bool(mixed or _is_random(value)) and _is_literal(value)


def _is_literal(value: str) -> bool:
    return value.isascii() and not PLACEHOLDER.search(value) and not REFERENCE.fullmatch(value)


def _is_random(value: str) -> bool:
    return len(value) >= SHORTEST_UNANNOUNCED and len(re.findall("[a-z][A-Z]", value)) * 6 > len(value)


def _private_keys(text: str) -> Iterator[Key]:
    for found in PRIVATE_KEY.finditer(text):
        if re.search("[A-Za-z0-9+/]{40}", found[0]):
            lines = found[0].replace("\\n", "\n").splitlines()
            yield Key(*found.span(), "PRIVATE_KEY", "\n".join(line.strip() for line in lines))


def _shaped(text: str) -> Iterator[Key]:
    for found in SHAPE.finditer(text):
        is_words = re.fullmatch(r"sk(?:-[a-z]{1,14}+)+", found[0])
        if not is_words and not PLACEHOLDER.search(found[0]):
            yield Key(*found.span(), str(found.lastgroup), found[0])


def _in_urls(text: str) -> Iterator[Key]:
    for found in URL_PASSWORD.finditer(text):
        # postgres://postgres:postgres@... and user:password@... are how manuals write an address.
        is_word = re.fullmatch("[A-Za-z_-]+", found[1]) and (KEY_WORD.search(found[1]) or found[0].count(found[1]) > 1)
        if not is_word and not PLACEHOLDER.search(found[1]):
            yield Key(*found.span(1), "PASSWORD", found[1])


def _after_schemes(text: str) -> Iterator[Key]:
    for found in SCHEME.finditer(text):
        value = _trimmed(found["value"])
        if could_be_a_key(value) and (found["bearer"] or _is_random(value)):
            yield Key(found.start("value"), found.start("value") + len(value), "API_TOKEN", value)


def _named(text: str) -> Iterator[Key]:
    read_to = 0
    for found in NAMED.finditer(text):
        start = found.end()
        # Reading a long word again for each name inside it would take quadratic time.
        if start < read_to or not (word := WORD.match(text, start)):
            continue
        read_to = word.end()
        value, name = word[0] if found["quote"] else _trimmed(word[0]), _name_at(text, found)
        after = "" if LINE_END.match(text, read_to) else text[read_to]
        if not ID_NAME.search(name) and _is_announced(found, name, value, after):
            yield Key(start, start + len(value), _good_name(name), value)


def _is_announced(found: re.Match[str], name: str, value: str, after: str) -> bool:
    """The more plainly the text says that a key follows, the less the value has to look like one."""
    link = found["link"].strip(" \t,")
    is_variable = "_" in found["name"] and found["name"].isupper()
    is_mine = found.string[max(0, found.start() - 3) : found.start()].lower() == "my "
    if not (SECRET_NAME.search(name) or (name.split("_")[-1] == "KEY" and (is_variable or is_mine))):
        return name.split("_")[-1] == "KEY" and _is_random(value) and _is_literal(value)
    if not link or "\n" in found["space"]:
        return len(value) >= SHORTEST_UNANNOUNCED and could_be_a_key(value) and not value.endswith(":")
    stands_alone = link in ":=" and (found["quote"] or ((link == ":" or is_variable) and not after))
    if stands_alone and not after.strip("\"'") and len(value) >= SHORTEST_OF_LETTERS and _is_literal(value):
        return could_be_a_key(value) or not KEY_WORD.search(value)
    return could_be_a_key(value)


def _name_at(text: str, found: re.Match[str]) -> str:
    """A bare "token" takes the word before it, as in "my Stripe token"."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", found["name"]).replace("-", "_").upper().strip("_")
    before = re.search(r"\b([A-Za-z][A-Za-z0-9]{1,19}) \Z", text[max(0, found.start() - 22) : found.start()])
    return f"{before[1].upper()}_{name}" if before and "_" not in name and before[1].upper() not in FILLERS else name


def _good_name(name: str) -> str:
    name = re.sub(r"^X_|^\d+_?|[^A-Z0-9_]", "", name)
    return {"AUTHORIZATION": "API_TOKEN", "TOKEN": "API_TOKEN", "KEY": "API_KEY"}.get(name, name)


def _trimmed(word: str) -> str:
    """Less the punctuation of the sentence or the map around it."""
    return word.rstrip(".?)]}")
