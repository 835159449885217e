"""Text as the index takes it, and a question in plain words as FTS5 terms."""

import re
import unicodedata
from itertools import groupby, pairwise

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
MOST_TERMS = 40
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, and Korean joins endings to them.
UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
COMMON = """
    a about am an and any are as at be been but by can could d did do does for from had has have how i if in into is
    it its ll m me my of on or our please re s should so t than that the their them then there these they this those
    to us ve was we were what when where which who why will with would you your
"""
COMMON_WORDS = frozenset(COMMON.split())
ASKING = re.compile(r"\b(?:when|where|who|why)\b")


def indexed(text: str) -> str:
    return UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _folded(text))


def terms_of(question: str) -> list[str]:
    """Each is quoted, so nothing in a question is read as syntax."""
    runs = groupby(UNSPACED.sub(r" \1 ", _folded(question)), lambda each: unicodedata.category(each)[0] in "LNM")
    words = ["".join(letters) for is_word, letters in runs if is_word]
    telling = [word for word in words if word not in COMMON_WORDS] or words
    terms = list(dict.fromkeys(term for word in telling for term in _terms(word)))[:MOST_TERMS]
    return [f'"{term}"' for term in terms]


def ask_different_things(first: str, second: str) -> bool:
    """Such as when and where, which are too common to be terms."""
    one, other = (set(ASKING.findall(_folded(each))) for each in (first, second))
    return bool(one and other) and one.isdisjoint(other)


def _terms(word: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(word)] if len(word) > 1 and UNSPACED.match(word) else [word]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
