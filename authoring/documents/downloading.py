import posixpath

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from authoring.agents.models import Agent
from authoring.documents.holding import real_files
from authoring.documents.shelf import documents_in
from authoring.refusals import Refused


def download_of(agent: Agent, path: str, number: int = 0) -> HttpResponse:
    """Always an attachment of no known type, so that an uploaded page never runs here."""
    version = agent.versions_to_view().filter(number=number).first() if number else agent.current
    if version is None or (text := (version.files | documents_in(agent, version)).get(path)) is None:
        raise Http404
    try:
        data = real_files(agent, {path: text})[path]
    except Refused as refusal:
        raise Http404(str(refusal)) from refusal
    headers = {"Content-Disposition": content_disposition_header(True, posixpath.basename(path))}
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)
