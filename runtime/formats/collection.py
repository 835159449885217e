"""The agents in a folder, an archive or a set of uploaded files."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runtime.formats import archives
from runtime.formats.agent_config import split
from runtime.spec.own_files import Given, Source, decoded
from runtime.spec.problems import Problem
from runtime.spec.reader import Package, Reading, read_agent, unreadable

MANIFEST = ".claude-plugin/plugin.json"
MAIN_FILES = ("config.yaml", "config.yml", "agent.yaml", "agent.yml")
MOST_AGENTS = 500
CLUTTER = re.compile(r"(^|/)(__MACOSX|__pycache__|\.git|\.DS_Store|Thumbs\.db|\._[^/]*|\.env[^/]*)(/|$)")
# Enough to tell an agent from a README or a compose file. The reader has the last word.
SIGNS = {
    "md": re.compile(r"\A\ufeff?\s*---[ \t]*\r?\n"),
    "yaml": re.compile(r"^\ufeff?(prompt|instructions|adl|spec_version|role|systemPrompt):", re.MULTILINE),
    "py": re.compile(r"\bAgentConfig\("),
}

Executor = dict[str, str] | None


def read_file(name: str, source: str, beside: Source, executor: Executor = None, folder: str = "") -> list[Reading]:
    """A Python file can hold several."""
    return [read_agent(text, name, beside, executor, folder) for text in split(source, name)[:MOST_AGENTS]]


def read_tree(
    names: Sequence[str], tree: Source, title: str, executor: Executor = None, folder: str = ""
) -> list[Reading]:
    """`names` need only go two levels deep. `title` names a plugin that has no manifest."""
    if main := next((name for name in MAIN_FILES if name in names and _looks_like_an_agent(name, tree)), None):
        return read_file(main, tree.read(main) or "", tree, executor, folder)
    found = [name for name in sorted(names) if "/" not in name and _looks_like_an_agent(name, tree)]
    in_plugin = [
        name for name in sorted(names) if posixpath.dirname(name) == "agents" and _looks_like_an_agent(name, tree)
    ]
    if len(found) + len(in_plugin) > MOST_AGENTS:
        return [unreadable(folder or title, f"There are more than {MOST_AGENTS} agents here. Open fewer at a time.")]
    plugin = tree if not in_plugin or tree.read(MANIFEST) else WithManifest(tree, json.dumps({"name": title}))
    readings = [
        reading
        for name in (*found, *in_plugin)
        for reading in read_file(name, tree.read(name) or "", plugin if name in in_plugin else tree, executor, folder)
    ]
    parts = {name for reading in readings for name in reading.package.files if name != reading.package.filename}
    message = "There is no agent here. A bundle has config.yaml or agent.yaml, and a plugin has agents/NAME.md."
    return (
        [r for r in readings if r.package.filename not in parts] or readings or [unreadable(folder or title, message)]
    )


def read_upload(uploaded: Mapping[str, bytes], executor: Executor = None, folder: str = "") -> list[Reading]:
    """One file, one archive, or the files of a folder. A lone agent keeps them all, whether it names them or not."""
    first = next(iter(uploaded), "agent.yaml")
    title = re.sub(r"\.(zip|tgz|tar\.gz)$", "", posixpath.basename(first))
    try:
        if len(uploaded) == 1 and not archives.is_archive(uploaded[first]):
            return read_file(posixpath.basename(first), decoded(first, uploaded[first]), Given({}), executor)
        contents = archives.unpack(uploaded[first]) if len(uploaded) == 1 else uploaded
    except ValueError as error:
        return [unreadable(folder or first, str(error))]
    contents = {name: data for name, data in contents.items() if not CLUTTER.search(name)}
    while len(tops := {name.partition("/")[0] for name in contents}) == 1 and all("/" in name for name in contents):
        if tops == {"agents"}:
            break
        title, contents = tops.pop(), {name.partition("/")[2]: data for name, data in contents.items()}
    texts, left_out = _texts(contents)
    readings = read_tree(list(texts), Given(texts), title, executor, folder)
    if len(readings) == 1 and (package := readings[0].package).source:
        rest = {name: text for name, text in texts.items() if name != package.filename}
        readings = [replace(readings[0], package=Package(package.filename, package.source, {**package.files, **rest}))]
    return [replace(reading, problems=(*reading.problems, *left_out)) for reading in readings]


@dataclass(frozen=True)
class WithManifest:
    tree: Source
    manifest: str

    def read(self, path: str) -> str | None:
        return self.manifest if path == MANIFEST else self.tree.read(path)

    def names_in(self, folder: str) -> list[str]:
        return list(self.tree.names_in(folder))


def _texts(contents: Mapping[str, bytes]) -> tuple[dict[str, str], list[Problem]]:
    texts, left_out = {}, []
    for name, data in contents.items():
        try:
            texts[name] = decoded(name, data)
        except ValueError as error:
            left_out.append(Problem("warning", name, 1, "", f"{error} It is left out."))
    return texts, left_out[:20]


def _looks_like_an_agent(name: str, tree: Source) -> bool:
    sign = SIGNS.get(name.rpartition(".")[2].lower().replace("yml", "yaml"))
    if sign is None or posixpath.basename(name).upper() in ("README.MD", "SKILL.MD") or name.startswith("."):
        return False
    try:
        return bool(sign.search(tree.read(name) or ""))
    except ValueError:
        return False
