"""Skills: folders of instructions among the agent's own files, each with a SKILL.md."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from runtime.spec import yaml_text
from runtime.spec.schema import AgentBody

LONGEST_DESCRIPTION = 1024
SKILL_FILE = re.compile(r"(skills/(?:[^/]+/)?[^/]+)/SKILL\.md")
FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
BARE_DESCRIPTION = re.compile(r"^description:[ \t]+(?=[^\s\"'|>])", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    files: Mapping[str, str]
    """Its other files, by their paths inside its folder."""
    front_matter: Mapping[str, Any]


def skills_of(agent: AgentBody, files: Mapping[str, str]) -> dict[str, Skill]:
    """The skills that this agent may load. Validation reports those that cannot be read."""
    skills = {}
    for name, folder in skill_folders(files):
        if wants(agent, name):
            with suppress(ValueError):
                skills[name] = read_skill(folder, files)
    return skills


def wants(agent: AgentBody, name: str) -> bool:
    return name in agent.skills if isinstance(agent.skills, list) else agent.skills == "all"


def skill_folders(paths: Iterable[str]) -> list[tuple[str, str]]:
    """Each skill's name and folder. A SKILL.md inside another skill is only one of that skill's files."""
    folders = {found[1] for path in paths if (found := SKILL_FILE.fullmatch(path))}
    return sorted((folder.rpartition("/")[2], folder) for folder in folders if folder.rpartition("/")[0] not in folders)


def read_skill(folder: str, files: Mapping[str, str]) -> Skill:
    name, main = folder.rpartition("/")[2], f"{folder}/SKILL.md"
    if not re.fullmatch(r"[\w-]{1,64}", name):
        raise ValueError(f'Name the folder {folder} with up to 64 letters, digits, "_" and "-".')
    text = files[main].removeprefix("\ufeff").replace("\r\n", "\n").lstrip()
    if not (found := FRONT_MATTER.match(text)):
        raise ValueError(f'{main} must start with a "description:" line between two lines of "---".')
    keys = _front_matter(found[1], main)
    description = keys.get("description")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= LONGEST_DESCRIPTION:
        raise ValueError(f"{main} needs a description of at most {LONGEST_DESCRIPTION:,} characters.")
    others = {path.removeprefix(f"{folder}/"): files[path] for path in sorted(files) if path.startswith(f"{folder}/")}
    del others["SKILL.md"]
    return Skill(name, " ".join(description.split()), text[found.end() :].strip(), others, keys)


def _front_matter(text: str, file: str) -> dict[str, Any]:
    try:
        data = yaml_text.parse(text).data
    except yaml_text.YamlError as error:
        try:
            # "description: Use when: ..." is not YAML, and is common. As a block of text it is.
            data = yaml_text.parse(BARE_DESCRIPTION.sub("description: >-\n ", text)).data
        except yaml_text.YamlError:
            raise ValueError(f"{file}, line {error.line + 1}: {error}") from error
    return data if isinstance(data, dict) else {}
