"""An agent file of any format, put into our own keys, with the place that each part came from."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from runtime.spec import yaml_text
from runtime.spec.own_files import Source
from runtime.spec.problems import Location, Problem, Severity, closest, dotted

Format = Literal["omnigent", "omnigent-bundle", "adl", "markdown", "agent-config"]
KINDS: dict[type, str] = {
    str: "text",
    bool: "true or false",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "a map",
}
MAY_RESTRICT = re.compile(
    "allow|deny|denie|block|forbid|prohibit|banned|restrict|permi|privileg|rbac|^acl$|access(?!ib)|approv|confirm|hitl|"
    "human.*loop|requires?.?review|polic|guard|sandbox|isolat|limit|(?<!cli)max|quota(?!t)|budget|cost(?!um)|spend|"
    "timeout|deadline|only|disable|exclu|(white|black)list|constrain|hook|network|internet|offline|egress|firewall|"
    "^hosts$|secur|safe.?mode|dry.?run|protect|mask|redact|pii|moderation|tool(?!ing|kit|tip|chain)|"
    "auth(?!or(?!i[sz]))|secret|token(?!i[sz])|passw|credential|api.?key"
)
NEAR_MISS = 0.85
# Words of their own, though each is a letter away from a key.
NO_MISS = ("mode", "role", "roles")
OWN_KEY = ("x-", "x_", "_", ".")
"""How authors mark a key as theirs, often to hold anchors."""
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Origin:
    file: str
    document: yaml_text.YamlDocument
    location: Location = ()

    def at(self, *steps: str | int) -> "Origin":
        return Origin(self.file, self.document, (*self.location, *steps))

    @property
    def line(self) -> int:
        return self.document.line_of(self.location)


@dataclass
class Translation:
    format: Format
    filename: str
    source: str
    beside: Source
    """A file that is read here is exported with the agent. It joins the agent's own only when `data` names it."""
    data: dict[str, Any] = field(default_factory=dict)
    origins: dict[Location, Origin] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    mapped: list[str] = field(default_factory=list)
    """For the person who imports it: each thing that became something else, in a sentence."""
    written: dict[str, Any] = field(default_factory=dict)
    """What `validate --json` reports as the author wrote it, where `data` has it otherwise."""
    for_omnigent: bool = False
    """Whether a single file was written for Omnigent, and so is read as loosely as there."""

    def put(self, location: Location, value: object, origin: Origin) -> None:
        """Maps on the way are made. An index one past the end of a list adds to it."""
        node: Any = self.data
        for step, following in itertools.pairwise(location):
            if step not in (range(len(node)) if isinstance(node, list) else node):
                _set(node, step, [] if isinstance(following, int) else {})
            node = node[step]
        _set(node, location[-1], value)
        self.origins[location] = origin

    def report(self, severity: Severity, origin: Origin, message: str) -> None:
        """A `needs` goes into the agent itself, under `unsupported`, so that no conversion can drop it unseen."""
        path = dotted(origin.location)
        if severity == "needs":
            self.put(("unsupported", self._label(origin)), message, origin)
        else:
            self.problems.append(Problem(severity, origin.file, origin.line, path, message))

    def open(self, file: str, text: str) -> "Section":
        """The top of a YAML file. One that cannot be read is reported, and is empty."""
        try:
            document = yaml_text.parse(text)
        except yaml_text.YamlError as error:
            self.problems.append(Problem("error", file, error.line, dotted(error.location), str(error)))
            document = yaml_text.YamlDocument({})
        return Section(self, Origin(file, document), document.data)

    def keep(self, origin: Origin, value: object) -> None:
        self.put(("metadata", self._label(origin)), value, origin)

    def _label(self, origin: Origin) -> str:
        path = dotted(origin.location)
        return path if origin.file == self.filename else f"{origin.file} {path}".strip()


def _set(node: Any, step: str | int, value: object) -> None:
    if isinstance(node, list) and step == len(node):
        node.append(value)
    else:
        node[step] = value


class Section:
    """A map in another format's file. It remembers which keys were asked for, so that no other goes unreported."""

    def __init__(self, out: Translation, origin: Origin, value: object) -> None:
        self.out, self.origin = out, origin
        self.values: dict[str, Any] = value if isinstance(value, dict) else {}
        self._known: set[str] = set()
        if value is not None and not isinstance(value, dict):
            out.report("error", origin, "This must be a map of indented `key: value` lines.")

    def __contains__(self, key: str) -> bool:
        self._known.add(key)
        return key in self.values

    def get(self, key: str, *kinds: type) -> Any:
        """None when it is absent or blank, or of another kind, which is reported."""
        value = self.values[key] if key in self else None
        if kinds == (bool,) and isinstance(value, str):
            value = TRUTH.get(value.lower(), value)
        if value is not None and kinds and type(value) not in kinds:
            self.report("error", key, f"This must be {' or '.join(dict.fromkeys(KINDS[kind] for kind in kinds))}.")
            return None
        return value

    def section(self, key: str) -> "Section":
        return Section(self.out, self.origin.at(key), self.get(key))

    def sections(self, key: str) -> Iterator["Section"]:
        """The maps of a list."""
        for index, value in enumerate(self.get(key, list) or ()):
            yield Section(self.out, self.origin.at(key, index), value)

    def copy(self, key: str, *to: str | int, through: Callable[[Any], object] = lambda value: value) -> None:
        """Our own checks then judge the value, and report it at this key's line."""
        if (value := self.get(key)) is not None:
            self.put(key, to or (key,), through(value))

    def put(self, key: str, to: Location, value: object) -> None:
        self.out.put(to, value, self.origin.at(key))

    def report(self, severity: Severity, key: str, message: str) -> None:
        self._known.add(key)
        self.out.report(severity, self.origin.at(key), message)

    def keep(self, *keys: str) -> None:
        """Known keys that change nothing here stay as metadata."""
        for key in filter(self.__contains__, keys):
            self.out.keep(self.origin.at(key), self.values[key])

    def finish(self, also_known: Iterable[str] = ()) -> None:
        """Report each key that nothing asked for."""
        known = {_plain(key): key for key in (*self._known, *also_known)}
        for key in [key for key in self.values if key not in self._known and key not in known.values()]:
            is_own = key.lower().startswith(OWN_KEY)
            meant = None if is_own else _meant(_plain(key), known)
            # Beside the key that it resembles, it is more likely another key than a slip.
            if meant and (known[meant] not in self.values or meant == _plain(key)):
                self.report("error", key, f'Unknown key "{key}". Did you mean "{known[meant]}"?')
            elif any(map(MAY_RESTRICT.search, map(_plain, (key, *_keys_in(None if is_own else self.values[key]))))):
                self.report("needs", key, f'"{key}" is unknown, and may be a restriction or a credential.')
            else:
                self.report("warning", key, f'"{key}" is unknown, and is kept as metadata.')
                self.keep(key)


def _meant(word: str, known: Collection[str]) -> str | None:
    """Two swapped letters are too much of a short key for `closest`."""
    swapped = (f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}" for at in range(len(word) - 1))
    if word in NO_MISS and word not in known:
        return None
    return closest(word, known, NEAR_MISS) or next((each for each in swapped if each in known), None)


def _keys_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys_in(inner)


def _plain(key: str) -> str:
    return re.sub(r"[-_ ]", "", key[:100].lower())
