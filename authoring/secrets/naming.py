"""Putting `${NAME}` in the place of a key. Needs no Django, so the command line uses it too."""

from collections import Counter
from collections.abc import Mapping

from authoring.secrets.spotting import Key, keys_in
from runtime.spec.base import variables_in


def names_for(keys: list[Key], known: Mapping[str, str], text: str) -> dict[str, str]:
    """A name for each value: the one that it is known by, or one that nothing else has."""
    taken, tried = {*known.values(), *variables_in(text)}, Counter[str]()
    names = {key.value: known[key.value] for key in keys if key.value in known}
    for key in keys:
        while key.value not in names:
            tried[key.name] += 1
            if (name := f"{key.name[:90]}_{tried[key.name]}".removesuffix("_1")) not in taken:
                names[key.value] = name
                taken.add(name)
    return names


def replaced(text: str, keys: list[Key], names: Mapping[str, str]) -> str:
    pieces, done = [], 0
    for key in keys:
        pieces += [text[done : key.start], f"${{{names[key.value]}}}"]
        done = key.end
    return "".join([*pieces, text[done:]])


def without_keys(text: str) -> tuple[str, list[str]]:
    """The text with a name in the place of each key, and those names."""
    keys = keys_in(text)
    names = names_for(keys, {}, text)
    return replaced(text, keys, names), list(names.values())
