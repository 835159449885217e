"""Our own format, which is Omnigent's single file with more keys."""

from runtime.spec.translation import Section, Translation


def read(out: Translation, top: Section) -> None:
    out.data = top.values
