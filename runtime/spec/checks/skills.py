"""The skills that an agent may load, and their files."""

from collections.abc import Iterator

from runtime.spec.own_files import MOST_FILES, OwnFiles
from runtime.spec.problems import Finding, Severity, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.skills import read_skill, skill_folders, wants

HERE = ("skills",)
# Keys with which other programs limit a skill.
NOT_ENFORCED = ("allowed-tools", "disable-model-invocation", "hooks", "model")


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    if agent.skills in ("none", []):
        return
    paths = files.names_in("skills")
    if len(paths) > MOST_FILES:
        yield Finding("error", HERE, f"skills/ holds over {MOST_FILES} files. Remove some, or write skills: none.")
        return
    folders: dict[str, str] = {}
    for name, folder in skill_folders(paths):
        if wants(agent, name) and name in folders:
            yield Finding("error", HERE, f"{folders[name]} and {folder} have the same name. Rename one.")
        elif wants(agent, name):
            yield from _check_skill(folder, paths, files, "warning" if agent.skills == "all" else "error")
        folders[name] = folder
    for index, name in enumerate(agent.skills if isinstance(agent.skills, list) else []):
        if name not in folders:
            advice = did_you_mean(name, folders) if folders else "Add it."
            yield Finding("needs", (*HERE, index), f'There is no file "skills/{name}/SKILL.md". {advice}')


def _check_skill(folder: str, paths: list[str], files: OwnFiles, if_broken: Severity) -> Iterator[Finding]:
    main = f"{folder}/SKILL.md"
    try:
        skill = read_skill(folder, {main: files.read(main) or ""})
    except ValueError as error:
        yield Finding(if_broken, HERE, f"The skill in {folder} cannot be loaded. {error}")
        return
    for key in NOT_ENFORCED:
        if key in skill.front_matter:
            yield Finding("warning", HERE, f'{main}: "{key}" has no effect in Greenroom.')
    for path in (path for path in paths if path.startswith(f"{folder}/")):
        try:
            files.read(path)
        except ValueError as error:
            yield Finding("warning", HERE, f"{path} is left out. {error}")
