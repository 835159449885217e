"""Keys that people paste where they would stay in a history."""

from collections.abc import Mapping


def keep_out_of_message(person_id: int, text: str) -> str:
    return text


def keep_out_of_file(source: str, files: Mapping[str, str]) -> None:
    pass
