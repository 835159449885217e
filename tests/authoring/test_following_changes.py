import asyncio
import contextlib

from authoring.cluster import bells, changes


def test_a_process_goes_on_following_after_a_reaction_fails(monkeypatch, caplog):
    outcomes = [RuntimeError("A socket was closing."), asyncio.CancelledError()]

    async def catch_up():
        raise outcomes.pop(0)

    monkeypatch.setattr(changes, "catch_up", catch_up)
    monkeypatch.setattr(changes, "POLL_SECONDS", 0)
    monkeypatch.setattr(changes, "_following", [])
    monkeypatch.setattr(bells, "listening", lambda topic: contextlib.nullcontext(bells.Bell()))
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(changes.follow())
    assert not outcomes and "A socket was closing." in caplog.text
