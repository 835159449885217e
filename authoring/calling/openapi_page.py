"""The OpenAPI document, laid out for people to read."""

import json
from collections.abc import Iterator
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

Schema = dict[str, Any]


def page_of(document: Schema) -> dict[str, Any]:
    sections: dict[str, list[Schema]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            sections.setdefault(operation["tags"][0], []).append(_route(method, path, operation))
    shapes = [
        {"id": name, "name": _title(name), "about": schema.get("description", ""), "fields": _fields(schema)}
        for name, schema in sorted(document["components"]["schemas"].items(), key=lambda each: _title(each[0]))
    ]
    return {"about": document["info"]["description"], "sections": sorted(sections.items()), "shapes": shapes}


def _route(method: str, path: str, operation: Schema) -> Schema:
    def rows() -> Iterator[tuple[str, SafeString | str]]:
        for each in operation["parameters"]:
            if each["in"] == "query":
                yield f"?{each['name']}=", _type(each["schema"])
        for body in operation.get("requestBody", {}).get("content", {}).values():
            yield "Body", _type(body["schema"])
        for status, response in operation["responses"].items():
            content = next(iter(response.get("content", {}).values()), None)
            yield status, _type(content["schema"]) if content else response["description"]

    return operation | {"method": method.upper(), "path": path, "rows": list(rows())}


def _fields(schema: Schema) -> list[Schema]:
    required = schema.get("required", ())
    return [
        {"name": name, "type": _type(field), "required": name in required, "about": field.get("description", "")}
        for name, field in schema.get("properties", {}).items()
    ]


def _title(name: str) -> str:
    return name.removeprefix("answer.") if name.startswith("answer.") else f"{name} (request)"


def _type(schema: Schema | bool) -> SafeString | str:
    match schema:
        case {"$ref": str(reference)}:
            name = reference.rpartition("/")[2]
            return format_html('<a href="#{}">{}</a>', name, name.removeprefix("answer."))
        case {"anyOf": choices} | {"oneOf": choices}:
            return format_html_join(" or ", "{}", ([_type(each)] for each in choices))
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " or ".join(map(json.dumps, values))
        case {"items": items}:
            return format_html("list of {}", _type(items))
        case {"additionalProperties": dict(values)}:
            return format_html("map of {}", _type(values))
        case {"format": str(kind)} | {"type": str(kind)}:
            return kind
    return "anything"
