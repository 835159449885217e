"""Files on their way to and from a browser. None that leaves can run as a page."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from typing import IO

from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from authoring.accounts.models import Person
from authoring.conversations import attaching
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from runtime.attachments.taking import LARGEST
from runtime.events import Attachment


def attach(conversation: Conversation, uploads: "Sequence[UploadedFile[bytes]]") -> Attachment:
    if len(uploads) != 1:
        raise Refused('Send one file, as the form field "file".')
    return async_to_sync(attaching.add)(conversation, uploads[0].name or "", uploads[0].read(LARGEST + 1))


def attached(conversation: Conversation, person: Person, attachment_id: str) -> StreamingHttpResponse:
    stored, attachment = attaching.find(conversation, person, attachment_id)
    return download(stored.file.open("rb"), attachment.name, attachment.media_type)


def download(opened: IO[bytes], name: str, image_type: str | None = None) -> StreamingHttpResponse:
    """Only an image that Greenroom has drawn itself is shown in place."""
    headers = {
        "Content-Disposition": content_disposition_header(image_type is None, name),
        "Content-Length": os.fstat(opened.fileno()).st_size,
        "Cache-Control": "private, no-store",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return StreamingHttpResponse(_chunks(opened), image_type or "application/octet-stream", headers=headers)


async def _chunks(opened: IO[bytes]) -> AsyncIterator[bytes]:
    with opened:
        while chunk := await asyncio.to_thread(opened.read, 2**20):
            yield chunk
