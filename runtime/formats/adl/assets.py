"""`aiAssets`: MCP servers, skills and rules."""

import json
import posixpath
import re
from collections.abc import Iterator

from runtime.formats.adl.values import as_written, choice, slug, text
from runtime.spec.base import VARIABLE
from runtime.spec.own_files import MOST_FILES
from runtime.spec.skills import FRONT_MATTER
from runtime.spec.translation import Section, Translation

MOST = 200


def read(out: Translation, top: Section) -> None:
    assets = top.section("aiAssets")
    for name, server in _named(assets, "mcpServers"):
        _server(out, name, server)
    earliest = top.section("tools")
    for name, server in _named(earliest, "mcp"):
        if name in out.data.get("tools", ()):
            server.report("error", "name", f'Another server is called "{name}". Rename this one.')
        _server(out, name, server)
    earliest.finish()
    for name, skill in _named(assets, "skills"):
        _skill(out, name, skill)
    if path := text(top, "skill"):
        name = slug(posixpath.basename(_folder(path))) or "skill"
        top.put("skill", ("skills", len(out.data.get("skills", ()))), name)
        _take_skill(out, name, top, "skill")
    out.data.setdefault("skills", "none")
    for name, rule in _named(assets, "rules"):
        _rule(out, name, rule)
    if assets.get("mentionProviders"):
        assets.report("warning", "mentionProviders", "Typing @ in a message suggests nothing here.")
    assets.keep("mentionProviders")
    assets.finish()


def _named(assets: Section, key: str) -> Iterator[tuple[str, Section]]:
    names = set[str]()
    for index, asset in enumerate(assets.sections(key)):
        given = text(asset, "name") or text(asset, "ref").rpartition("/")[2]
        if index == MOST:
            assets.report("error", key, f"There are more than {MOST} of these.")
            return
        if not (name := slug(given)):
            asset.report("error", "name", 'Give this a "name".')
        elif name in names:
            asset.report("error", "name", f'Another of these is called "{name}". Rename this one.')
        else:
            names.add(name)
            if name != given:
                assets.out.mapped.append(f'"{given}" is called "{name}" here.')
            yield name, asset
            asset.finish()


def _server(out: Translation, name: str, server: Section) -> None:
    out.written.setdefault("mcp_servers", []).append(text(server, "name") or name)
    choice(server, "type", ("http", "sse", "stdio", "streamable-http"))
    given = {key: value for key in ("url", "headers", "command", "args", "env") if (value := as_written(server, key))}
    if "url" in given and "command" not in given and given.pop("env", None):
        server.report("warning", "env", "A remote server gets no variables, so these are not used.")
    unfilled = [key for key in ("url", "command", "args") if VARIABLE.search(str(given.get(key)))]
    if server.get("auth"):
        server.report("needs", "auth", f"Signing in to {name} would not use this OAuth client or keep to its scopes.")
    if (ref := text(server, "ref")) and not given.keys() & {"url", "command"}:
        server.report("needs", "ref", f'The server "{ref}" is part of nui. Give its "url" or its "command".')
    elif unfilled:
        message = f'{name} would not start, since secrets are filled in only in "headers" and "env".'
        server.report("needs", unfilled[0], message)
    else:
        out.put(("tools", name), {"type": "mcp", **given}, server.origin)
        out.mapped.append(f"The tools of the MCP server {name} are named {name}__TOOL.")


def _source(asset: Section, *keys: str) -> str | None:
    given = [key for key in keys if asset.get(key, str)]
    if len(given) != 1:
        asset.out.report("error", asset.origin, f"Give exactly one of: {', '.join(keys)}.")
    return given[0] if len(given) == 1 else None


def _skill(out: Translation, name: str, skill: Section) -> None:
    """One that is not here is still listed, so that our own check asks for its file, until that is added."""
    out.put(("skills", len(out.data.get("skills", ()))), name, skill.origin)
    skill.keep("version")
    source = _source(skill, "git" if skill.get("git") else "path", "ref", "content")
    if source == "content":
        content, described = skill.get("content"), f"---\ndescription: {json.dumps(name, ensure_ascii=False)}\n"
        if not (head := FRONT_MATTER.match(content.lstrip())):
            content = f"{described}---\n{content}"
        elif not re.search(r"^\W?description\b", head[1], re.MULTILINE):
            content = described + content.lstrip()[head.start(1) :]
        skill.put("content", ("files", f"skills/{name}/SKILL.md"), content)
        out.mapped.append(f"The skill {name} is the file skills/{name}/SKILL.md.")
    elif source == "path":
        _take_skill(out, name, skill, "path")
    elif source:
        skill.keep(source, "path")
        out.mapped.append(f"The skill {name} is not fetched. It is looked for in skills/{name}.")


def _take_skill(out: Translation, name: str, section: Section, key: str) -> None:
    folder, home = _folder(text(section, key)), f"skills/{name}"
    if folder == home:
        return
    try:
        if out.beside.read(f"{folder}/SKILL.md") is None:
            section.keep(key)
            return
        paths = sorted(out.beside.names_in(folder))
    except ValueError as error:
        section.report("error", key, str(error))
        return
    if len(paths) + len(out.data.get("files", ())) > MOST_FILES:
        section.report("error", key, f"An agent has at most {MOST_FILES} files.")
        return
    for path in paths:
        try:
            section.put(key, ("files", home + path.removeprefix(folder)), out.beside.read(path) or "")
        except ValueError as error:
            section.report("warning", key, f"{path} is left out. {error}")
    out.mapped.append(f"The skill in {folder} is at {home}.")


def _folder(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).removesuffix("/SKILL.md")


def _rule(out: Translation, name: str, rule: Section) -> None:
    if (source := _source(rule, "ref", "path", "content")) is None:
        return
    given = rule.get(source)
    try:
        content = out.beside.read(posixpath.normpath(given)) if source == "path" else given
    except ValueError as error:
        rule.report("error", source, str(error))
        return
    if source == "ref" or content is None:
        rule.report(
            "needs", source, f'The rule "{given}" is not among the agent\'s files, so it would not be followed.'
        )
        return
    out.put(("rules", len(out.data.get("rules", ()))), {"id": name, "rule": content.strip()}, rule.origin)
    out.mapped.append(f"The rule {name} joins the prompt.")
