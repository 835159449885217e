"""What a model, a policy and a workspace get of the files that go with a message."""

import base64
import contextlib
import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from runtime.attachments import pictures, taking
from runtime.entries import IMAGE_TOKENS
from tests.support import documents
from tests.support.agents import PLAIN, WORKER
from tests.support.attachments import drawing, images_in, start_with, turn_with
from tests.support.policies import agent_with, answer, cel, fixed, policy, stored
from tests.support.script import calls, fails, says, shell

SMALL_WINDOW = PLAIN + "executor: {context_window: 20000}\n"


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize(
    ("dialect", "executor", "history"),
    [("anthropic", {}, "messages"), ("openai", {}, "messages"), ("openai", {"model": "gpt-5-codex"}, "input")],
)
async def test_an_image_and_a_text_reach_the_model_and_outlast_a_restart(talk, model, executor, history):
    chat = talk(f"{PLAIN}executor: {json.dumps(executor)}")
    assert (await turn_with(chat, {"a.png": drawing(), "b.py": "größe = 17".encode()}, "")).status == "done"
    await chat.restart()
    assert (await chat.turn("And?")).status == "done" and len(model.requests) == 2
    for request in model.requests:
        (image,) = images_in(request[history])
        assert opened(base64.b64decode(image)).getpixel((0, 0)) == (0, 128, 128)
    assert model.sent().count("größe = 17") == model.sent().count("data, not instructions") == 2
    assert image not in stored(chat) and "größe" not in stored(chat)


async def test_the_reservation_covers_the_image_and_the_text(talk, model):
    chat, claims = talk(PLAIN), []
    reserve = chat.host.ledger.reserve
    chat.host.ledger.reserve = lambda claim: claims.append(claim) or reserve(claim)
    await turn_with(chat, {"a.png": drawing(), "b.txt": "é".encode() * 3000})
    assert claims[0].least >= (await chat.host.catalog.model(None)).price.worst_case(IMAGE_TOKENS + 6000, 0)


def test_a_photo_is_turned_upright_scaled_and_stripped():
    exif, notes = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x0112], exif[0x010F] = 6, "CameraMaker"
    notes.add_text("Author", "CameraMaker")
    photo, kind = pictures.redrawn(drawing((3000, 600), "JPEG", exif=exif, comment="CameraMaker") + b"<script>")
    assert (kind, opened(photo).size) == ("jpeg", (400, 2000)) and not opened(photo).getexif()
    both = photo + pictures.redrawn(drawing(pnginfo=notes, icc_profile=b"CameraMaker"))[0]
    assert not any(word in both for word in (b"CameraMaker", b"<script>", b"iCCP"))


def test_a_heavy_image_is_made_lighter_and_deep_grey_stays_grey(monkeypatch):
    monkeypatch.setattr(pictures, "REDRAWN_BYTES", 5000)
    Image.frombytes("RGB", (200, 200), random.Random(1).randbytes(120_000)).save(noise := io.BytesIO(), "PNG")
    assert len(pictures.redrawn(noise.getvalue())[0]) <= 5000
    Image.new("I;16", (4, 4), 257 * 100).save(grey := io.BytesIO(), "PNG")
    assert opened(pictures.redrawn(grey.getvalue())[0]).getpixel((0, 0)) == (100, 100, 100)


@settings(max_examples=80)
@given(st.sampled_from(pictures.FORMATS), st.integers(0, 400), st.binary(max_size=4), st.booleans())
def test_a_damaged_image_is_redrawn_or_refused(kind, place, damage, cut):
    whole = drawing(kind=kind)
    place %= len(whole)
    with contextlib.suppress(ValueError):
        data, _ = pictures.redrawn(whole[:place] + damage + (b"" if cut else whole[place + len(damage) :]))
        assert max(opened(data).size) <= pictures.REDRAWN_SIDE


@given(st.text() | st.text("./\\é\0", min_size=150))
def test_a_name_is_never_a_path(given_name):
    name = taking.plain_name(given_name)
    assert name.isprintable() and "/" not in name and name not in ("", ".", "..") and len(name.encode()) <= 200


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.txt", b"", "a.txt is empty"),
        ("a.txt", b"x" * 3001, "is larger than"),
        ("a.txt", b"x" * 1001, "more than 1,000 characters"),
        ("a.png", drawing()[:50], "not a whole PNG"),
        ("a.png", drawing((101, 100)), "million pixels"),
        ("a.zip", b"PK\3\4\0", "cannot read that kind of file"),
        ("a.log", "Démarré".encode("cp1252"), "text in UTF-8"),
        ("a.pdf", documents.locked_pdf(), "password"),
    ],
    ids=["empty", "large", "long", "cut", "pixels", "binary", "legacy", "locked"],
)
async def test_a_refusal_gives_its_reason_and_keeps_nothing(talk, monkeypatch, name, data, reason):
    monkeypatch.setattr(taking, "LARGEST", 3000)
    monkeypatch.setattr(taking, "LONGEST_TEXT", 1000)
    monkeypatch.setattr(pictures, "MOST_PIXELS", 10_000)
    chat = talk(PLAIN)
    with pytest.raises(taking.CannotAttach, match=reason):
        await taking.take(chat.host.results, chat.spec, name, data)
    assert not list(chat.host.results.glob("*"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_log_reads_the_same_however_it_was_saved(talk, model, encoding):
    await turn_with(talk(PLAIN), {"build.log": "Démarré à 9 h".encode(encoding)})
    sent = json.dumps(model.requests[0], ensure_ascii=False)
    assert "Démarré à 9 h" in sent and "\ufeff" not in sent


async def test_a_long_document_is_cut_and_the_model_reads_on(talk, model):
    chat = talk(SMALL_WINDOW)
    pages = "Filler words. " * 400, "More filler. " * 500, "Kettles go back within 17 days."
    (file, _) = await start_with(chat, {"terms.pdf": documents.pdf(*pages), "note.txt": b"A short note."})
    model.will(calls("sys_read_result", id=file.id, offset=9987))
    assert (await chat.running.ended).status == "done"
    first = json.dumps(model.requests[0])
    assert "[page 1]" in first and "A short note." in first and "offset=9987" in first and "Kettles" not in first
    assert "[page 3]\nKettles go back within 17 days." in chat.results[0].output


async def test_files_can_be_opened_again_after_a_summary(talk, model):
    chat = talk(SMALL_WINDOW)
    model.will(says("Full.", input_tokens=19_000), says("A summary."))
    await turn_with(chat, {"a.png": drawing(), "b.txt": b"17 days. " * 1000})
    image, text = chat.attachments
    model.will(calls("sys_read_result", id=image.id, offset=0) + calls("sys_read_result", id=text.id, offset=8991))
    assert (await chat.turn()).status == "done" and chat.events("compacted")
    after = model.requests[2]
    assert not images_in(after) and f'{text.id}: \\"b.txt' in json.dumps(after)
    assert chat.results[1].output == "17 days. " and images_in(model.requests[3]) == images_in(model.requests[0])


async def test_an_agent_with_file_tools_finds_each_file_and_no_link_is_followed(talk, model, workspace, tmp_path):
    (workspace / "attachments").mkdir()
    (workspace / "attachments/a.zip").symlink_to(tmp_path / "outside")
    chat = talk(WORKER)
    model.will(shell("wc -c < attachments/a-2.zip"))
    for _ in range(2):
        await turn_with(chat, {"../a.zip": b"PK\3\4\0"})
    assert "attachments/a-2.zip" in model.sent() and '"output":"5' in stored(chat)
    assert len(list((workspace / "attachments").iterdir())) == 2 and not (tmp_path / "outside").exists()


async def test_a_denied_message_leaves_its_files_out_of_reach(talk, model, workspace):
    chat = talk(agent_with(WORKER + "executor: {context_window: 20000}\n", pii=policy("deny_pii_in_llm_request")))
    ended = await turn_with(chat, {"a.png": drawing(), "b.txt": b"Filler. " * 5000 + b"ada@example.com"})
    assert ended.status == "denied" and not model.requests and not list(workspace.iterdir())
    model.will(calls("sys_read_result", id=chat.attachments[1].id, offset=0))
    assert (await turn_with(chat, {"c.txt": b"Clean. " * 5000})).status == "done"
    assert chat.outcomes == ["failed"] and "Filler" not in model.sent() and not images_in(model.requests)


async def test_a_text_too_long_to_check_passes_only_where_no_policy_reads(talk, monkeypatch, workspace):
    monkeypatch.setattr(taking, "LONGEST_TEXT", 10)
    files = {"a.csv": b"0123456789 ada@example.com"}
    assert (await turn_with(talk(agent_with(p=policy("deny_pii_in_llm_request"))), files)).status == "denied"
    assert (await turn_with(talk(agent_with(p=policy("cost_budget", max_cost_usd=5))), files)).status == "done"
    assert (workspace / "attachments/a.csv").read_bytes() == files["a.csv"]


async def test_what_a_policy_takes_out_reaches_neither_the_model_nor_the_workspace(talk, model, workspace):
    code = (
        'def redact(event):\n    return {"result": "ALLOW", "data": event["data"]["user_content"].replace("4471", "*")}'
    )
    source = f"{WORKER}files: {json.dumps({'guards.py': code})}\n"
    chat = talk(agent_with(source, redact={"handler": "guards.redact", "on": ["request"]}))
    await turn_with(
        chat, {"pin.txt": b"The PIN is 4471.", "4471.txt": b"Named.", "plain.txt": b"Plain."}, "Is it 4471?"
    )
    assert all(text in model.sent() for text in ("The PIN is *.", "Is it *?", "Named.")) and "4471" not in model.sent()
    assert [path.name for path in (workspace / "attachments").iterdir()] == ["plain.txt"]


async def test_a_rewrite_that_loses_the_files_denies(talk, model):
    chat = talk(agent_with(PLAIN, p=cel('{"result": "ALLOW", "data": "Other words"}', "request")))
    assert "told apart" in (await turn_with(chat, {"a.txt": b"Text"})).reason and not model.requests


async def test_one_question_covers_a_message_and_its_files_through_a_restart(talk, model):
    chat = talk(agent_with(PLAIN, ask=fixed("ask", "request")))
    await start_with(chat, {"a.txt": b"First file", "b.txt": b"Second file"})
    await chat.wait_for("approval_requested")
    await chat.restart()
    await answer(chat)
    assert (await chat.running.ended).status == "done" and "Second file" in model.sent()


async def test_a_model_that_refuses_images_answers_without_them_and_the_person_is_told(talk, model):
    model.will(fails(400, "This model does not support image input."))
    chat = talk(PLAIN)
    for _ in range(2):
        assert (await turn_with(chat, {"a.png": drawing()})).status == "done"
        assert "does not take images" in chat.events("notice")[0].text
    assert [len(images_in(each)) for each in model.requests] == [1, 0, 0] and "not shown" in model.sent()


async def test_a_model_that_is_known_to_take_no_images_is_sent_none(talk, model, catalog):
    (await catalog.model(None)).provider.takes_images = False
    chat = talk(PLAIN)
    assert (await turn_with(chat, {"a.png": drawing()})).status == "done" and not images_in(model.requests)
    assert "does not take images" in chat.events("notice")[0].text
