"""Markdown from a model, as HTML that is safe to show and loads nothing."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from runtime.knowledge.citations import CITATION, ids_in

if TYPE_CHECKING:
    import nh3
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

    from authoring.documents.passages import Sources

LONGEST_HIGHLIGHTED = 30_000
LONGEST_OPEN_BLOCK = 300
GOES_ON_AFTER_A_GAP = ("bullet_list_open", "ordered_list_open", "code_block")
BETWEEN_WORDS = re.compile(r"(?<=[^\s\\]) (?=[^\W\d_])")
UNFINISHED_CITATION = re.compile(r"\[(d|do|doc|doc:[0-9a-z:,; ]{0,200})\Z")
NO_SOURCE = '<span class="uncited">(source not found)</span>'


def render(text: str, sources: "Sources | None" = None) -> SafeString:
    """With `sources`, each citation becomes a numbered link, or says that it has no source."""
    return mark_safe(_cleaner().clean(_parser().render(text, {"sources": sources})))


def without_unfinished_citation(text: str) -> str:
    return UNFINISHED_CITATION.sub("", text)


@dataclass
class OpenEnd:
    """The end of a text that is still arriving."""

    text: str
    joins: bool = False
    """It starts in the middle of a list, a table or a paragraph."""
    fence: str = ""
    """The marks that will close the block of code that it ends in."""
    in_table: bool = False


def split_settled(text: str, joins: bool = False) -> tuple[str, OpenEnd]:
    """What more text is not expected to change, and the rest. `joins` is that of the text itself."""
    tokens: list[Token] = []
    _parser().block.parse(text, _parser(), {}, tokens)
    blocks, lines = [token for token in tokens if token.level == 0 and token.map], text.split("\n")
    if not blocks or "\r" in text:
        return "", OpenEnd(text, joins)
    last = blocks[-1]
    start, has_ended = _line_of(last), _line_of(last) < len(lines) - 1
    fence = last.markup if last.type == "fence" and has_ended and _is_open(last) else ""

    def open_end(text: str, joins: bool) -> OpenEnd:
        return OpenEnd(text, joins, fence, in_table=last.type == "table_open")

    if len(blocks) > 1:
        # A first line that is still arriving may yet join the block before it.
        stands_alone = has_ended or (not lines[start - 1].strip() and blocks[-2].type not in GOES_ON_AFTER_A_GAP)
        if stands_alone or len(blocks) > 2:
            start = start if stands_alone else _line_of(blocks[-2])
            settled, rest = _cut(lines, start)
            more, end = split_settled(rest) if len(rest) > LONGEST_OPEN_BLOCK else ("", open_end(rest, False))
            return settled + more, end
    elif len(text) > LONGEST_OPEN_BLOCK and (halves := _split_block(tokens, lines)):
        return halves[0], open_end(halves[1], True)
    return "", open_end(text, joins)


def _split_block(tokens: list["Token"], lines: list[str]) -> tuple[str, str] | None:
    """Before its last whole item or row, or before a word that is inside no markup."""
    kind, first = tokens[0].type, _line_of(tokens[0])
    if kind == "paragraph_open":
        text = "\n".join(lines)
        for space in reversed(list(BETWEEN_WORDS.finditer(text, len(text) - LONGEST_OPEN_BLOCK // 2))):
            if _is_balanced(text[: space.start()]):
                return text[: space.start()], text[space.end() :]
        return None
    parts = (t for t in tokens if (t.type, t.level) in (("list_item_open", 1), ("tr_open", 2)))
    starts = [start for start in map(_line_of, parts) if start < len(lines) - 1]
    if len(starts) < (3 if kind == "table_open" else 2):
        return None
    settled, rest = _cut(lines, starts[-1])
    return settled, "\n".join([*lines[first : first + 2], rest]) if kind == "table_open" else rest


def _is_balanced(text: str) -> bool:
    paired = all(text.count(mark) % 2 == 0 for mark in ("*", "**", "`", "~~"))
    return paired and text.rfind("[") <= text.rfind("]")


def _is_open(fence: "Token") -> bool:
    """A closed one spans a line more than its first and its contents."""
    assert fence.map
    contents = fence.content.count("\n") + (not fence.content.endswith("\n") and bool(fence.content))
    return fence.map[1] - fence.map[0] == 1 + contents


def _line_of(token: "Token") -> int:
    return token.map[0] if token.map else 0


def _cut(lines: list[str], line: int) -> tuple[str, str]:
    return "\n".join([*lines[:line], ""]), "\n".join(lines[line:])


@cache
def _cleaner() -> "nh3.Cleaner":
    import nh3

    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
        attributes={"a": {"href", "class", "title"}, "span": {"class"}, "ol": {"start"}},
        tag_attribute_values={cell: {"align": {"right", "center"}} for cell in ("th", "td")},
        url_schemes={"http", "https", "mailto"},
        # Code and tables scroll sideways, which the keyboard can do only to what it can reach.
        set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": highlight})
    parser.enable(["table", "strikethrough"]).add_render_rule("image", _image_as_link)
    parser.inline.ruler.before("link", "citation", _citation)
    parser.add_render_rule("citation", _citation_as_links)
    for cell in ("th_open", "td_open"):
        parser.add_render_rule(cell, _aligned_cell)
    # It lists its rules on first use. Another thread that found the list still empty would loop for ever.
    parser.render("a")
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


def _aligned_cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """The parser's own has a style, which the content security policy forbids."""
    return f'<{tokens[index].tag} align="{tokens[index].attrs.get("style", "").removeprefix("text-align:")}">'


def _image_as_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """An image that loaded by itself could carry the conversation off in its address."""
    image = tokens[index]
    return format_html('<a href="{}">Image: {}</a>', image.attrGet("src"), image.content or image.attrGet("src"))


def highlight(code: str, language: str, attributes: str = "") -> str:
    """The code as coloured spans, or nothing when its language is unknown."""
    import pygments

    lexer = _lexer(language.lower()) if len(code) <= LONGEST_HIGHLIGHTED else None
    if lexer is None:
        return ""
    html: str = pygments.format(((_coloured(kind), text) for kind, text in lexer.get_tokens(code)), _formatter())
    # Pygments ends the last line, which may still be arriving.
    return html if code.endswith("\n") else html.removesuffix("\n")


@cache
def _coloured(kind: Any) -> Any:
    """Only the kinds that the stylesheet colours get a span. The others would be two thirds of them."""
    from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

    groups = (Keyword, Operator.Word, String, Number, Comment, Name.Function, Name.Class, Name.Tag, Name.Builtin)
    return next((group for group in groups if kind in group), Text)


@cache
def _formatter() -> Any:
    from pygments.formatters import HtmlFormatter

    return HtmlFormatter(nowrap=True, classprefix="code-")


def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False) if language in _languages() else None


@cache
def _languages() -> set[str]:
    """Pygments searches every installed package for a name that it does not know."""
    from pygments.lexers import get_all_lexers

    return {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases} - {"raw"}
