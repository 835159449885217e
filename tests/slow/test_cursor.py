"""Cursor's real SDK, as far as it gets with no network: every connection that it asks for is refused."""

from dataclasses import replace

import pytest

from runtime.harnesses.outside import programs
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.sandbox.proxy import Proxy
from runtime.server_settings import ServerSettings
from tests.support.harnesses import installed
from tests.support.talk import Talk

pytestmark = pytest.mark.slow


async def test_it_starts_in_the_sandbox_and_asks_the_proxy_only_for_cursors_hosts(tmp_path, monkeypatch):
    asked = {}

    class Refusing(Proxy):
        async def _open(self, host, port):
            asked[host] = self.reach.names(host, port)
            raise PermissionError("this test has no network")

    monkeypatch.setattr(programs, "Proxy", Refusing)
    place, settings = Place(tmp_path / "workspace", reach=Reach()), ServerSettings(outside_harnesses=["cursor"])
    host = Host(Catalog({}, None), MemoryLedger(), place, tmp_path, {"CURSOR_API_KEY": "not-a-key"}, lambda: settings)
    chat = Talk("name: a\nprompt: Hi.\nexecutor: {harness: cursor}", replace(host, harnesses=installed("cursor")))
    ended = await chat.turn()
    await chat.agent.close()
    assert ended.reason.startswith('The harness "cursor" failed: ')
    assert set(asked.values()) == {True}
