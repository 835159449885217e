"""The names of people and teams, in any script."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.db.models import Q

LONGEST = 60


def normal(typed: str) -> str:
    """A phone types a curly apostrophe where a keyboard types a straight one."""
    return " ".join(unicodedata.normalize("NFKC", typed).replace("\u2019", "'").split())


def called(typed: str) -> Q:
    """Matches that name in either case."""
    name = normal(typed)
    if len(name) > LONGEST or not name.isprintable():
        return Q(pk__in=[])
    # SQLite's iexact knows the cases of ASCII only.
    return Q(name__iexact=name) if name.isascii() else Q(name__iregex=rf"^{re.escape(name)}\Z")


def check_person_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .@+'-]*", _with_marks_as_letters(name)):
        raise ValidationError("Begin with a letter or a digit. After that, spaces and . ' @ + - _ are fine too.")


def person_name_like(text: str) -> str:
    """With room for a number at its end."""
    text = normal(text)
    words = re.finditer(r"[\w.+-]+", _with_marks_as_letters(text))
    return "-".join(text[word.start() : word.end()] for word in words).strip(".+-")[: LONGEST - 10] or "colleague"


def team_name(typed: str) -> str:
    name = normal(typed)
    if not (0 < len(name) <= LONGEST and name.isprintable()):
        raise ValidationError(f"Give the team a name of 1 to {LONGEST} visible characters.")
    return name


def _with_marks_as_letters(text: str) -> str:
    """Hindi and Thai write vowels as marks, which \\w leaves out. After an ASCII letter, one could be invisible."""
    letters = ""
    for char in text:
        follows_letter = letters[-1:].isalpha() and not letters[-1].isascii()
        letters += letters[-1] if follows_letter and unicodedata.category(char).startswith("M") else char
    return letters
