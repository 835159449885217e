"""Keys that people paste where they would stay in a history."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

import yaml
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.refusals import Conflict, Invalid, Refused
from authoring.secrets import store
from authoring.secrets.models import PastedKey, Secret
from authoring.secrets.naming import names_for, replaced
from authoring.secrets.spotting import Key, could_be_a_key, keys_in
from runtime.spec.problems import Problem
from runtime.spec.reader import Reading
from runtime.spec.yaml_text import MAX_BYTES

KEPT_FOR = timedelta(minutes=30)
MOST_KEYS = 20
LINE_BREAK = re.compile(r"\r\n?|\n")
IN_FILE = "This looks like a key, which would stay in the agent's history. Store it as a secret, and write ${NAME}."


class KeyInFile(Invalid):
    def __str__(self) -> str:
        first = self.reading.problems[0]
        return f"{first.file}, line {first.line}: {first.message}"


@transaction.atomic
def keep_out_of_message(person_id: int, text: str) -> str:
    if keys := keys_in(text):
        Person.objects.lock(person_id)  # Or two keys pasted at once could be given one name.
    stored = _stored(person_id)
    if keys:
        held = {store.opened(key.encrypted): key.name for key in waiting(person_id)}
        names = names_for(keys, held | stored, text)
        new = {value: names[value] for value in [value for value in names if value not in stored][:MOST_KEYS]}
        for value, name in new.items():
            # One that could never be stored is still taken out.
            with contextlib.suppress(Refused):
                kept = {"encrypted": store.sealed(value), "expires": timezone.now() + KEPT_FOR}
                PastedKey.objects.update_or_create(person_id=person_id, name=name, defaults=kept)
        text, stored = replaced(text, keys, names), stored | new
    # A key that is known is taken out wherever it stands, whatever the words around it.
    for value in sorted(filter(could_be_a_key, stored), key=len, reverse=True):
        text = text.replace(value, f"${{{stored[value]}}}")
    return text


def waiting(person_id: int) -> list[PastedKey]:
    """Also clears away everyone's that have expired."""
    now = timezone.now()
    keys = list(PastedKey.objects.filter(Q(person_id=person_id) | Q(expires__lte=now)).order_by("id"))
    if any(key.expires <= now for key in keys):
        PastedKey.objects.filter(expires__lte=now).delete()
    return [key for key in keys if key.expires > now]


@transaction.atomic
def keep(person_id: int, name: str) -> None:
    Person.objects.lock(person_id)
    if not (key := next((key for key in waiting(person_id) if key.name == name), None)):
        raise Conflict("That key is no longer kept. Paste it again, on the Secrets page.")
    if name in _stored(person_id).values():
        raise Conflict(f"You have stored another {name} since. Replace it on the Secrets page, or discard this one.")
    store.store(person_id, name, store.opened(key.encrypted))
    key.delete()


def discard(person_id: int, name: str) -> None:
    PastedKey.objects.filter(person_id=person_id, name=name).delete()


def keep_out_of_file(source: str, files: Mapping[str, str], filename: str = "agent.yaml") -> None:
    problems = [problem for name, text in [(filename, source), *files.items()] for problem in _problems(name, text)]
    if problems:
        raise KeyInFile(Reading(filename, problems=tuple(problems)))


def checked(reading: Reading, source: str) -> Reading:
    """With the errors for which a save of this text would be refused."""
    problems = _problems(reading.filename, source)
    return replace(reading, spec=None, problems=(*problems, *reading.problems)) if problems else reading


@transaction.atomic
def move_to_store(person_id: int, source: str) -> str:
    """The file with a name in the place of each key."""
    if len(source) > MAX_BYTES:
        raise Refused("The file is too large.")
    source = _quoted_in_braces(source, keys_in(source))
    Person.objects.lock(person_id)
    keys, stored = keys_in(source), _stored(person_id)
    if len({key.value for key in keys}) > MOST_KEYS:
        raise Refused(f"The file has more than {MOST_KEYS} things that look like keys. Take some out first.")
    names = names_for(keys, {store.opened(key.encrypted): key.name for key in waiting(person_id)} | stored, source)
    for value in names.keys() - stored.keys():
        store.store(person_id, names[value], value)
        discard(person_id, names[value])
    return replaced(source, keys, names)


def _problems(filename: str, text: str) -> list[Problem]:
    lines = dict.fromkeys(len(LINE_BREAK.findall(text, 0, key.start)) + 1 for key in keys_in(text)[:MOST_KEYS])
    return [Problem("error", filename, line, "", IN_FILE) for line in lines]


def _stored(person_id: int) -> dict[str, str]:
    """The name of each value."""
    rows = Secret.objects.filter(person_id=person_id).values_list("encrypted", "name")
    return {value: name for encrypted, name in rows if (value := store.opened(encrypted))}


def _quoted_in_braces(source: str, keys: list[Key]) -> str:
    """Inside {...} or [...], YAML takes the braces of a bare ${NAME} for its own."""
    depth, pieces, done = 0, [], 0
    try:
        for token in yaml.scan(source, yaml.SafeLoader):
            depth += isinstance(token, yaml.FlowMappingStartToken | yaml.FlowSequenceStartToken)
            depth -= isinstance(token, yaml.FlowMappingEndToken | yaml.FlowSequenceEndToken)
            assert token.start_mark and token.end_mark
            start, end = token.start_mark.index, token.end_mark.index
            if depth and getattr(token, "plain", False) and any(start <= key.start < end for key in keys[:MOST_KEYS]):
                pieces += [source[done:start], "'", source[start:end].replace("'", "''"), "'"]
                done = end
    except yaml.YAMLError:
        return source
    return "".join([*pieces, source[done:]])
