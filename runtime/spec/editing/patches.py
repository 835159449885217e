"""Small changes to an agent in our own keys, made in whichever of its files has that part, with the comments kept."""

import posixpath
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from runtime.spec import yaml_text
from runtime.spec.editing.yaml_writing import CannotRewrite, Rewrite
from runtime.spec.problems import Location
from runtime.spec.reader import Package

NOT_HERE = "This part of the file cannot be changed from here. Make the change on the YAML tab."

Edit = Callable[[str, Location], str]


def patched(package: Package, location: Location, edit: Edit) -> Package:
    try:
        return _patched(package, package.filename, "", package.source, location, edit)
    except (YAMLError, yaml_text.YamlError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CannotRewrite(NOT_HERE) from error


def set_to(value: object) -> Edit:
    def edit(source: str, location: Location) -> str:
        file = Rewrite(source)
        node = file.data
        for step in location[:-1]:
            node = _inside(node, step)
        node[location[-1]] = value
        return file.text()

    return edit


def remove(source: str, location: Location) -> str:
    file = Rewrite(source)
    data = file.data
    node: Any = data
    for step in location[:-1]:
        node = _inside(node, step) if step == "executor" else node[step]
    node.pop(location[-1], None)
    # Elsewhere an empty map can mean something: `os_env: {}` gives tools.
    if not node and location[:-1] in (("unsupported",), ("executor",), ("policies",)):
        del data[location[0]]
    return file.text()


def _inside(node: Any, step: str | int) -> Any:
    if step == "executor" and not isinstance(model := node.get(step), dict):
        node[step] = CommentedMap({"model": model} if model else {})
    return node[step] if isinstance(step, int) else node.setdefault(step, CommentedMap())


def _patched(package: Package, name: str, folder: str, text: str, location: Location, edit: Edit) -> Package:
    node: Any = yaml_text.parse(text).data
    inline = yaml_text.parse(package.source).data.get("files") or {}
    for depth in range(2, len(location), 2):
        node = (node.get("tools") or {}).get(location[depth - 1]) if location[depth - 2] == "tools" else None
        if not isinstance(node, dict):
            break
        config = node.get("config")
        if isinstance(config, str) and config.endswith("/"):
            folder = posixpath.join(folder, config)
        elif isinstance(config, str):
            path = posixpath.normpath(posixpath.join(folder, config))
            inner = inline[path] if path in inline else package.files[path]
            return _patched(package, path, posixpath.dirname(path), inner, location[depth:], edit)
    changed = edit(text, location)
    if name == package.filename:
        return replace(package, source=changed)
    if name in inline:
        return replace(package, source=set_to(changed)(package.source, ("files", name)))
    return replace(package, files={**package.files, name: changed})
