"""Template filters."""

import json
import unicodedata
from collections.abc import Iterator
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from runtime import money

register = template.Library()
register.filter("dollars", money.dollars)

DIFF_MARKS = {"+": "added", "-": "removed", "@": "gap"}


@register.filter
def diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    lines = ((DIFF_MARKS.get(line[:1], "same"), line) for line in diff.split("\n"))
    return (
        (mark, "⋯" if mark == "gap" else line) for index, (mark, line) in enumerate(lines) if index or mark != "gap"
    )


@register.filter
def exact(value: object) -> str:
    """A value as text in which nothing can hide: invisible and reordering characters are spelt out."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "".join(
        f"<U+{ord(char):04X}>" if unicodedata.category(char) in ("Cc", "Cf", "Cs") and char not in "\n\t" else char
        for char in text
    )


@register.filter
def is_loopback(address: str) -> bool:
    return urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1")


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"


@register.filter
def duration(seconds: float) -> str:
    return f"{max(1, seconds * 1000):.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


@register.inclusion_tag("place.html", takes_context=True)
def place(context: template.RequestContext, page: str, title: str, icon: str = "", count: int = 0) -> dict[str, object]:
    """A link in a menu, which knows when it leads to this page."""
    address = reverse(page)
    here = context.request.path.startswith(address)
    return {"address": address, "title": title, "icon": icon, "count": count, "here": here}
