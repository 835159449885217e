from django import template
from django.utils.html import format_html

from runtime.knowledge.pointer import KINDS, KINDS_IN_WORDS, LARGEST

register = template.Library()


@register.simple_tag
def drop_to(address: str) -> str:
    """The attributes of an element that takes dropped documents."""
    return format_html('data-shelf="{}" data-largest="{}"', address, LARGEST)


@register.simple_tag
def document_suffixes() -> str:
    return ",".join(KINDS)


@register.simple_tag
def document_kinds() -> str:
    return KINDS_IN_WORDS
