"""A reply as it streams. Most pieces are added as text, and only a short open end is ever rendered again."""

import re

from authoring.documents.passages import Sources
from authoring.pages import markdown

ALWAYS_RENDERED = 1000
REGROWTH = 1.5
WORDS = re.compile(r"""(?:[^\W_]|[ ,.'"?!:-])+""")
ENDS_IN_WORDS = re.compile(r"""(?=.*[^\W\d_])(?!.*(?:\||\]:|```|~~~)).*(?:[^\W_]|[,.'"?!:]) *""")

Growth = dict[str, str]
"""Nothing, `text` to add, or HTML: `before` stays, and `end` replaces the last `end`.

`joins` names those of the two whose first block carries on the block before it.
"""


class GrowingReply:
    def __init__(self, sources: Sources) -> None:
        self.pieces: list[str] = []
        self._sources = sources
        self._open = markdown.OpenEnd("")
        self._added: list[str] = []
        self._added_size = 0
        self._line = ""
        self._takes_words = False
        self._unsent_spaces = ""

    def work_for(self, piece: str) -> int:
        """How many characters it would render."""
        size = len(self._open.text) + self._added_size + len(piece)
        return size if self._is_due(piece, size) else 0

    def grow(self, piece: str) -> Growth:
        is_due = self.work_for(piece)
        self.pieces.append(piece)
        self._added.append(piece)
        self._added_size += len(piece)
        if is_due:
            return self._render()
        if self._waits_for_its_row(piece):
            self._line = (self._line + piece)[:20]
            return {}
        self._line = (self._line + piece).rpartition("\n")[2][:20]
        self._takes_words &= bool(WORDS.fullmatch(piece))
        text, self._unsent_spaces = self._unsent_spaces + piece, ""
        return {"text": text}

    def _is_due(self, piece: str, size: int) -> bool:
        has_grown = size > len(self._open.text) * REGROWTH
        if self._open.fence:
            closes = bool(re.search(rf"(?m)^ {{0,3}}{self._open.fence}+[ \t\r]*$", self._line + piece))
            return closes or (has_grown and "\n" in piece and size <= markdown.LONGEST_HIGHLIGHTED)
        if self._waits_for_its_row(piece):
            return False
        if self._takes_words and WORDS.fullmatch(piece):
            return has_grown and size > ALWAYS_RENDERED
        return has_grown or len(self._open.text) <= ALWAYS_RENDERED

    def _waits_for_its_row(self, piece: str) -> bool:
        """A table grows by whole rows, so its columns do not shift with each word."""
        return self._open.in_table and "\n" not in piece and (self._line + piece).startswith("|")

    def _render(self) -> Growth:
        joined = self._open.joins
        settled, self._open = markdown.split_settled(self._open.text + "".join(self._added), joined)
        self._added, self._added_size = [], 0
        end = markdown.without_unfinished_citation(self._open.text)
        line = self._open.text.rpartition("\n")[2]
        self._line = line[:20]
        self._takes_words = end == self._open.text and bool(ENDS_IN_WORDS.fullmatch(line[-ALWAYS_RENDERED:]))
        # Rendering drops them, and the next word needs them.
        self._unsent_spaces = line * line.isspace() if self._open.fence else line[len(line.rstrip(" ")) :]
        growth = {"end": markdown.render(end, self._sources)}
        before = {"before": markdown.render(settled, self._sources)} if settled else {}
        joins = " ".join(["before"] * bool(settled and joined) + ["end"] * self._open.joins)
        return {**before, **growth} | ({"joins": joins} if joins else {})
