"""The names of people and teams, in any script."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.db.models import Q

LONGEST = 60
APOSTROPHES = str.maketrans("\u2019\u02bc", "''")
BLANK_LETTERS = {"\u115f", "\u1160"}
ALIKE_SCRIPTS = {"LATIN", "GREEK", "CYRILLIC"}


def normal(typed: str) -> str:
    """A phone types a curly apostrophe where a keyboard types a straight one."""
    return " ".join(unicodedata.normalize("NFKC", typed).translate(APOSTROPHES).split())


def called(typed: str) -> Q:
    """Matches that name in either case."""
    name = normal(typed)
    if len(name) > LONGEST or not name.isprintable():
        return Q(pk__in=[])
    # SQLite's iexact knows the cases of ASCII only.
    return Q(name__iexact=name) if name.isascii() else Q(name__iregex=rf"^{re.escape(name)}\Z")


def containing(typed: str, whole_words: bool = False) -> Q:
    """Matches the names that have this in them, in either case."""
    part = re.escape(normal(typed))
    return Q(name__iregex=f"(^| ){part}( |$)" if whole_words else part)


def check_person_name(name: str) -> None:
    if BLANK_LETTERS & set(name) or not re.fullmatch(r"\w[\w .@+'-]*", _with_marks_as_letters(name)):
        raise ValidationError("Begin with a letter or a digit. After that, spaces and . ' @ + - _ are fine too.")
    # Such a name can look exactly like a colleague's, and get what was to be shared with them.
    for word in re.findall(r"\w+", name):
        if len(ALIKE_SCRIPTS & {unicodedata.name(char, "").partition(" ")[0] for char in word}) > 1:
            raise ValidationError(f'"{word}" mixes Latin, Greek or Cyrillic letters. Write each word in one alphabet.')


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
