"""A version as a file to take away. Secrets are stored apart from versions, so none can be in it."""

import posixpath
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from authoring.agents import drafts
from authoring.agents.models import Agent, Version
from authoring.documents.holding import real_files
from authoring.refusals import Conflict, Refused
from runtime.formats import archives
from runtime.formats.collection import bundle_of
from runtime.formats.convert import CannotConvert, Target, convert
from runtime.formats.inline import one_file
from runtime.formats.written import Loss
from runtime.spec.reader import Package

To = Literal["original"] | Target
KINDS = {".md": "text/markdown", ".py": "text/x-python"}


class LosesRestrictions(Conflict):
    def __init__(self, losses: list[Loss]) -> None:
        super().__init__("In that format the agent could do more than it can here. Say yes to that first.")
        self.losses = losses

    def body(self) -> dict[str, Any]:
        return super().body() | {"losses": list(map(asdict, self.losses))}


@dataclass(frozen=True)
class Export:
    agent: Agent
    title: str
    package: Package
    zipped: bool
    losses: list[Loss] = field(default_factory=list)

    @property
    def filename(self) -> str:
        if self.zipped:
            return f"{self.title}.zip"
        name = posixpath.basename(self.package.filename)
        # A Markdown agent without a name takes its file's.
        if name.lower().endswith((".md", ".markdown")):
            return name
        return self.title + (".py" if name.lower().endswith(".py") else ".yaml")

    @property
    def restrictions(self) -> list[Loss]:
        return [loss for loss in self.losses if loss.restriction]

    def response(self, lose_restrictions: bool = False) -> HttpResponse:
        if self.restrictions and not lose_restrictions:
            raise LosesRestrictions(self.losses)
        package, headers = self.package, {"Content-Disposition": content_disposition_header(True, self.filename)}
        if self.zipped:
            packed = archives.pack(real_files(self.agent, bundle_of(package)))
            return HttpResponse(packed, content_type="application/zip", headers=headers)
        kind = KINDS.get(posixpath.splitext(self.filename)[1], "application/yaml")
        return HttpResponse(package.source, content_type=f"{kind}; charset=utf-8", headers=headers)


def export(version: Version | None, to: To = "original", bundle: bool | None = None) -> Export:
    """Unless `bundle` says, it is a zip file just when there is more than one file."""
    if version is None:
        raise Http404
    package, losses = drafts.package_of(version), list[Loss]()
    inline = bundle is False and bool(package.files) and to in ("original", "greenroom")
    try:
        if to == "greenroom" and not inline:
            package = drafts.as_ours(version)
        elif inline or to != "original":
            reading = drafts.read_version(version.agent, version)
            unused = [name for name in package.files if name not in reading.package.files]
            losses = [Loss(f"{name} is left out, since the agent's file does not name it.") for name in unused]
            if inline or to == "original":
                package = Package(source=one_file(package))
            else:
                written = convert(reading, to)
                package, losses = written.package, [*written.losses, *losses]
    except (CannotConvert, ValueError) as error:
        raise Refused(str(error)) from error
    if bundle is False and package.files:
        raise Refused("In that format this agent is more than one file. Export it as a bundle.")
    return Export(version.agent, version.name.replace(":", "-"), package, bool(bundle or package.files), losses)
