"""Markdown from a model, as HTML that is safe to show and loads nothing."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from runtime.knowledge.citations import CITATION, ids_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

    from authoring.documents.passages import Sources

LONGEST_HIGHLIGHTED = 30_000
UNFINISHED_CITATION = re.compile(r"\[(d|do|doc|doc:[0-9a-z:,; ]{0,200})\Z")
NO_SOURCE = '<span class="uncited">(source not found)</span>'
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
    attributes={"a": {"href", "class", "title"}, "span": {"class"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def render(text: str, sources: "Sources | None" = None) -> SafeString:
    """With `sources`, each citation becomes a numbered link, or says that it has no source."""
    return mark_safe(CLEANER.clean(_parser().render(text, {"sources": sources})))


def without_unfinished_citation(text: str) -> str:
    return UNFINISHED_CITATION.sub("", text)


def split_settled(text: str) -> tuple[str, str]:
    """The blocks that more text cannot change, and the rest."""
    starts = [token.map[0] for token in _parser().parse(text) if token.level == 0 and token.map]
    # A line that is still arriving may yet join the block before it.
    if len(starts) < 3 or "\r" in text:
        return "", text
    rest = text.split("\n", starts[-2])[-1]
    return text[: -len(rest)], rest


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": highlight})
    parser.enable(["table", "strikethrough"]).add_render_rule("image", _image_as_link)
    parser.inline.ruler.before("link", "citation", _citation)
    parser.add_render_rule("citation", _citation_as_links)
    return parser


def _citation(state: "StateInline", silent: bool) -> bool:
    if state.env.get("sources") is None or not (found := CITATION.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending = state.pending.rstrip(" ")
        state.push("citation", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _citation_as_links(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    cited = filter(None, map(env["sources"].cite, ids_in(tokens[index].content)))
    link = '<a class="citation" href="#{}" title="{}">{}</a>'
    return "".join(format_html(link, found.anchor, found.label, number) for number, found in cited) or f" {NO_SOURCE}"


def _image_as_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """An image that loaded by itself could carry the conversation off in its address."""
    image = tokens[index]
    return format_html('<a href="{}">Image: {}</a>', image.attrGet("src"), image.content or image.attrGet("src"))


def highlight(code: str, language: str, attributes: str = "") -> str:
    """The code as coloured spans, or nothing when its language is unknown."""
    import pygments
    from pygments.formatters import HtmlFormatter

    lexer = _lexer(language.lower()) if len(code) <= LONGEST_HIGHLIGHTED else None
    return pygments.highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-")) if lexer else ""


def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False) if language in _languages() else None


@cache
def _languages() -> set[str]:
    """Pygments searches every installed package for a name that it does not know."""
    from pygments.lexers import get_all_lexers

    return {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases} - {"raw"}
