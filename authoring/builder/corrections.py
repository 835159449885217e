"""A small model follows a passage over its prompt. So a corrected fact becomes a passage, under its question."""

import re

from runtime.knowledge.listed import CORRECTIONS
from runtime.knowledge.passages import LONGEST
from runtime.spec.editing.knowledge_edits import with_knowledge
from runtime.spec.editing.yaml_splices import data_of, with_value
from runtime.spec.editing.yaml_writing import CannotRewrite
from runtime.spec.schema import AgentSpec

SHOULD_SAY = re.compile(
    r"\A(?:(?:it|you) )?(?:(?:should|must) )?(?:say|have said|(?:tell|have told) (?:the |our )?\w+"
    r"|(?:answer|have answered)(?! (?:in|more)\b)|(?:be|have been)(?= \W?\d))(?: that|[:,])? ",
    re.I,
)
ON_MANNER = re.compile(
    r"\A(?:(?:it|you) (?:should|must)|should|be|do not|don\Wt|never|always|please|too|use|answer)\b", re.I
)


def fact_in(correction: str) -> str:
    """Empty for a correction of how the agent behaves, which would only push the right passage aside."""
    fact = SHOULD_SAY.sub("", correction)
    return "" if ON_MANNER.match(correction) and fact == correction else fact[:1].upper() + fact[1:]


def fits_a_passage(question: str, fact: str) -> bool:
    """A small model is shown only one, and it is found by every word of the question."""
    return len(f"# {question}\n\n\\{fact}\n\n") <= LONGEST


def with_fact(source: str, spec: AgentSpec, question: str, fact: str) -> str:
    """It takes the place of an earlier answer to the same question. Raises CannotRewrite."""
    fact = re.sub(r"\A(?=[#`~<])", r"\\", fact)  # Or Markdown could read a heading, or a block without an end.
    files, heading = data_of(source).get("files") or {}, f"# {question}\n"
    if CORRECTIONS in spec.files and CORRECTIONS not in files:
        # One under `files` would hide it.
        advice = "Download it, add the correction, and replace it on the Overview tab."
        raise CannotRewrite(f"{CORRECTIONS} is a file of its own, which I cannot change. {advice}")
    sections = re.split(r"(?m)^(?=# )", files.get(CORRECTIONS, ""))
    others = (each for each in sections if _title(each) != _title(heading))
    text = "\n\n".join(filter(None, (*(each.strip() for each in others), f"{heading}\n{fact}\n")))
    return with_knowledge(with_value(source, "files", files | {CORRECTIONS: text}), [CORRECTIONS], may_search=False)


def _title(section: str) -> str:
    return section.partition("\n")[0].casefold().rstrip(" .?!\u3002\uff01\uff1f")
