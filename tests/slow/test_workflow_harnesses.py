"""A workflow whose steps are on different harnesses."""

import asyncio

import psutil
import pytest

from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog, providers_in
from runtime.sandbox.grants import Place
from tests.support.attachments import drawing, images_in, start_with
from tests.support.harnesses import installed
from tests.support.script import says, shell
from tests.support.talk import Talk
from tests.support.waiting import until
from tests.support.workflows import REVIEW, flow, step

pytestmark = pytest.mark.slow


async def test_a_step_on_a_vendors_harness_gets_the_files_and_ends_before_the_gate(model, tmp_path):
    environment, workspace = model.environment(), tmp_path / "workspace"
    catalog = Catalog(providers_in(environment), environment["GREENROOM_MODEL"])
    host = Host(catalog, MemoryLedger(), Place(workspace), tmp_path / "results", {}, harnesses=installed("claude-sdk"))
    steps = step("a", harness={"type": "claude-sdk"}), REVIEW, step("b", "check")
    chat = Talk(flow(*steps) + "os_env: {sandbox: {write_paths: ['.']}}\n", host)
    model.will(shell("cp attachments/notes.txt copy"), says("Copied."), shell("cat copy"), says("Done."))
    others = set(psutil.Process().children())
    try:
        await start_with(chat, {"notes.txt": b"Barn owls", "owl.png": drawing()})
        asked = await asyncio.wait_for(chat.wait_for("approval_requested"), 60)
        assert asked.arguments == {"a": "Copied."}
        await asyncio.to_thread(until, lambda: set(psutil.Process().children()) <= others)
        chat.log.answer(asked.id, True)
        assert (await chat.running.ended).status == "done" and chat.reply == "Done."
    finally:
        await chat.agent.close()
        await catalog.close()
    assert [len(images_in(request)) for request in model.requests] == [1] * 4 and len(chat.events("usage")) == 4
    assert (workspace / "copy").read_text() == "Barn owls"
    assert sorted(each.name for each in (workspace / "attachments").iterdir()) == ["notes.txt", "owl.png"]
