"""The agents in a folder, an archive or a set of uploaded files."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from runtime.formats import archives
from runtime.formats.agent_config import split
from runtime.knowledge.pointer import pointers_in
from runtime.spec.own_files import Given, SeenFrom, Source, decoded, is_path, seen_from
from runtime.spec.problems import Problem
from runtime.spec.reader import Package, Reading, read_agent, unreadable

MANIFEST = ".claude-plugin/plugin.json"
MAIN_FILES = ("config.yaml", "config.yml", "agent.yaml", "agent.yml")
MAIN_NOTE = ".greenroom-main"
"""Holds the path of a bundle's main file, where its name does not tell."""
NO_AGENT = "There is no agent here. A bundle has config.yaml or agent.yaml, and a plugin has agents/NAME.md."
PLACES = ("*", "agents/*", "agents/*/*.md", ".claude/agents/*.md", "config/agent_defs.py", "*/config/agent_defs.py")
AT_A_PLACE = re.compile("|".join(re.escape(place).replace(r"\*", "[^/]+") for place in PLACES))
MOST_AGENTS = 500
MOST_WARNINGS = 20
MOST_IN_ALL = 50_000_000
"""Characters. Each agent keeps its own copy of a file that several share."""
CLUTTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|\.git|\.DS_Store|Thumbs\.db|\._[^/]*|\.env(rc|[-._][^/]*)?|\.greenroom-main)(/|$)"
)
AGENT_KEYS = "prompt|instructions|adl|spec_version|role|systemPrompt"
# Enough to tell an agent from a README or a compose file. The reader has the last word.
SIGNS = {
    "md": re.compile(r"\A\ufeff?\s*---[ \t]*\r?\n"),
    "yaml": re.compile(
        rf"^\ufeff?['\"]?({AGENT_KEYS})['\"]? ?:|\A\ufeff?\s*\{{(?s:.*?)\b({AGENT_KEYS})['\"]? ?:", re.MULTILINE
    ),
    "py": re.compile(r"\bAgentConfig\("),
}

ExecutorKeys = dict[str, str] | None


def read_file(name: str, source: str, beside: Source, executor: ExecutorKeys = None, folder: str = "") -> list[Reading]:
    """A Python file can hold several."""
    return [read_agent(text, name, beside, executor, folder) for text in split(source, name)[:MOST_AGENTS]]


def read_tree(
    names: Sequence[str], tree: Source, title: str, executor: ExecutorKeys = None, folder: str = ""
) -> list[Reading]:
    """`names` need only hold those at `PLACES`. `title` names a plugin that has no manifest."""
    if main := _main_file(names, tree):
        return read_file(main, tree.read(main) or "", tree, executor, folder)
    places = {*filter(AT_A_PLACE.fullmatch, names), *_listed_in_manifest(tree)}
    readings, size = list[Reading](), 0
    for name in sorted(places, key=lambda name: ("/" in name, name)):
        if not _looks_like_an_agent(name, tree):
            continue
        for reading in _read_among_others(name, tree, title, executor, folder):
            readings.append(reading)
            size += len(reading.package.source) + sum(map(len, reading.package.files.values()))
            if len(readings) > MOST_AGENTS or size > MOST_IN_ALL:
                what = f"{MOST_AGENTS} agents" if size <= MOST_IN_ALL else f"{MOST_IN_ALL:,} characters in the agents"
                return [unreadable(folder or title, f"There are more than {what} here. Open fewer at a time.")]
    parts = {posixpath.join(reading.folder, name) for reading in readings for name in reading.package.files}
    return [r for r in readings if r.filename not in parts] or readings or [unreadable(folder or title, NO_AGENT)]


def read_upload(uploaded: Mapping[str, bytes], executor: ExecutorKeys = None, folder: str = "") -> list[Reading]:
    """One file, one archive, or the files of a folder."""
    first = next(iter(uploaded), "agent.yaml")
    title = re.sub(r"\.(zip|tgz|tar\.gz)$", "", posixpath.basename(first))
    try:
        if len(uploaded) == 1 and not archives.is_archive(uploaded[first]):
            return read_file(posixpath.basename(first), decoded(first, uploaded[first]), Given({}), executor)
        contents = archives.unpack(uploaded[first]) if len(uploaded) == 1 else uploaded
        contents = {name: data for name, data in contents.items() if not CLUTTER.search(name.removesuffix(MAIN_NOTE))}
        while len(tops := {name.partition("/")[0] for name in contents}) == 1 and all("/" in name for name in contents):
            if tops == {"agents"}:
                break
            title, contents = tops.pop(), {name.partition("/")[2]: data for name, data in contents.items()}
        texts, left_out = _texts(contents)
    except ValueError as error:
        return [unreadable(folder or first, str(error))]
    readings = read_tree(list(texts), Given(texts, contents), title, executor, folder)
    texts = {name: text for name, text in texts.items() if not CLUTTER.search(name)}
    taken = {posixpath.join(_own(each, folder), name) for each in readings for name in pointers_in(each.package.files)}
    left_out = [problem for problem in left_out if problem.file not in taken][:MOST_WARNINGS]
    return [
        _with_unnamed_files(replace(each, problems=(*each.problems, *left_out)), texts, folder, len(readings) == 1)
        for each in readings
    ]


def bundle_of(package: Package) -> dict[str, str]:
    """The files of a folder or an archive that opens as just this agent."""
    files = {**package.files, package.filename: package.source}
    return files if _main_file(list(files), Given(files)) == package.filename else files | {MAIN_NOTE: package.filename}


def _main_file(names: Sequence[str], tree: Source) -> str | None:
    noted = (tree.read(MAIN_NOTE) or "").removesuffix("\n").removesuffix("\r")
    if is_path(noted) and tree.read(noted) is not None:
        return noted
    # Many projects have a config.yaml of their own. An agent.yaml is the agent, even with a mistake in it.
    present = (name for name in MAIN_FILES if name in names)
    return next((name for name in present if name.startswith("agent.") or _looks_like_an_agent(name, tree)), None)


def _listed_in_manifest(tree: Source) -> Iterator[str]:
    """A plugin's `agents` names more files and folders. The reader reports a manifest that is wrong."""
    try:
        listed = json.loads((tree.read(MANIFEST) or "").removeprefix("\ufeff"))["agents"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    for entry in listed[:MOST_AGENTS] if isinstance(listed, list) else [listed]:
        if isinstance(entry, str) and is_path(path := posixpath.normpath(entry)):
            yield from (name for name in (path, *tree.names_in(path)) if name.endswith(".md"))


def _read_among_others(name: str, tree: Source, title: str, executor: ExecutorKeys, folder: str) -> Iterator[Reading]:
    source = tree.read(name) or ""
    if posixpath.dirname(name) == "agents" and name.lower().endswith((".yaml", ".yml")):
        # It finds the files beside it, as it does when it is opened alone. Only `rules_path` starts at the root.
        inside = SeenFrom(["agents"], tree)
        reading = read_agent(source, posixpath.basename(name), inside, executor, posixpath.join(folder, "agents"))
        if reading.format != "agent-config":
            yield reading
            return
    elif name.startswith("agents/") and title != ".claude" and not tree.read(MANIFEST):
        tree = WithManifest(tree, json.dumps({"name": title}))
    yield from (read_agent(text, name, tree, executor, folder) for text in split(source, name))


def _own(reading: Reading, folder: str) -> str:
    return reading.folder.removeprefix(folder).strip("/")


def _with_unnamed_files(reading: Reading, texts: Mapping[str, str], folder: str, alone: bool) -> Reading:
    """A lone agent keeps every file of its folder, and one of several those that its evals start from."""
    package, own = reading.package, _own(reading, folder)
    cases = reading.spec.evals if reading.spec else []
    starts = tuple({f"{posixpath.normpath(case.working_dir)}/" for case in cases if case.working_dir})
    if not package.source or not (alone or starts):
        return reading
    beside = seen_from([own], texts)
    kept = {
        name: text for name, text in beside.items() if name != package.filename and (alone or name.startswith(starts))
    }
    outside = [name for name in texts if alone and own and not name.startswith(f"{own}/")][:MOST_WARNINGS]
    warnings = (Problem("warning", name, 1, "", f"It is outside {own}/, so it is left out.") for name in outside)
    package = replace(package, files={**kept, **package.files})
    return replace(reading, package=package, problems=(*reading.problems, *warnings))


@dataclass(frozen=True)
class WithManifest:
    tree: Source
    manifest: str

    def read(self, path: str) -> str | None:
        return self.manifest if path == MANIFEST else self.tree.read(path)

    def document(self, path: str) -> str | bytes | None:
        return self.tree.document(path)

    def names_in(self, folder: str) -> list[str]:
        return list(self.tree.names_in(folder))


def _texts(contents: Mapping[str, bytes]) -> tuple[dict[str, str], list[Problem]]:
    texts, left_out = {}, []
    for name, data in contents.items():
        try:
            texts[name] = decoded(name, data)
        except ValueError as error:
            if name in MAIN_FILES:
                raise
            left_out.append(Problem("warning", name, 1, "", f"{error} It is left out."))
    return texts, left_out


def _looks_like_an_agent(name: str, tree: Source) -> bool:
    sign = SIGNS.get(name.rpartition(".")[2].lower().replace("yml", "yaml"))
    if (
        sign is None
        or posixpath.basename(name).upper() in ("README.MD", "SKILL.MD")
        or (name[:1] == "." and "/" not in name)
    ):
        return False
    try:
        return bool(sign.search(tree.read(name) or ""))
    except ValueError:
        return False
