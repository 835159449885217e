"""Files to attach, and ways to send them."""

import io

from PIL import Image

from runtime.attachments.taking import take
from runtime.events import Message
from runtime.running import RunningTurn


def drawing(size=(40, 20), kind="PNG", **options):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


async def start_with(talk, files, text="Look"):
    attachments = [await take(talk.host.results, talk.spec, name, data) for name, data in files.items()]
    talk.begun = len(talk.log.events)
    talk.log.append(Message(text=text, attachments=attachments))
    talk.running = RunningTurn(talk.log, talk.agent.run(talk.log, talk.host))
    return attachments


async def turn_with(talk, files, text="Look"):
    talk.attachments = await start_with(talk, files, text)
    return await talk.running.ended


def images_in(value):
    """The base64 of each image block of a request, in any dialect."""
    match value:
        case {"type": "image", "source": {"data": data}}:
            return [data]
        case {"type": "image_url", "image_url": {"url": url}} | {"type": "input_image", "image_url": url}:
            return [url.partition(";base64,")[2]]
        case dict():
            return images_in(list(value.values()))
        case list():
            return [data for each in value for data in images_in(each)]
    return []
