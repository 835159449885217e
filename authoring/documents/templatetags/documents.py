import re
from typing import Any

from django import template
from django.utils.html import format_html

from authoring.accounts.models import Person
from authoring.documents.shelf import Shelf
from authoring.documents.views import list_context
from runtime.knowledge.pointer import KINDS, KINDS_IN_WORDS, LARGEST

register = template.Library()

HEADING = re.compile(r"#{1,6} +(.*)\n+")
TABLE_RULE = re.compile(r"^\|(?: *:?-+:? *\|)+\n", re.MULTILINE)


@register.filter
def under(text: str, place: str) -> str:
    """A passage as people read it below its place: without the headings that the place names, and tables' rules."""
    while (heading := HEADING.match(text)) and heading[1] in place:
        text = text[heading.end() :]
    return TABLE_RULE.sub("", text)


@register.simple_tag
def drop_to(address: str) -> str:
    """The attributes of an element that takes dropped documents."""
    return format_html('data-shelf="{}" data-largest="{}"', address, LARGEST)


@register.inclusion_tag("documents/list.html")
def waiting_documents(person: Person) -> dict[str, Any]:
    """Those on Home come with the page, which would jump if they came later."""
    return list_context(Shelf(person, None))


@register.simple_tag
def document_suffixes() -> str:
    return ",".join(KINDS)


@register.simple_tag
def document_kinds() -> str:
    return KINDS_IN_WORDS
