"""Long lists, a page at a time. `pages.html` shows the links."""

from typing import Any

from django import template
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.template.defaulttags import querystring

register = template.Library()


def page_of(request: HttpRequest, rows: Any, size: int = 50, key: str = "page") -> "Page[Any]":
    """A second list on one page needs a `key` of its own, here and in `pages.html`."""
    return Paginator(rows, size).get_page(request.GET.get(key))


@register.simple_tag(takes_context=True)
def page_link(context: template.RequestContext, number: int, key: str) -> str:
    return querystring(context, None, **{key or "page": number})
