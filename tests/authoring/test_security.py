"""docs/security.md names a real test for each promise. Those that belong to no other file are here."""

import base64
import pickle
import re
from pathlib import Path

import pytest
from cryptography.fernet import Fernet, InvalidToken

from authoring.cluster import orders
from authoring.storage.encryption import cipher
from tests.support.agents import WORKER
from tests.support.script import calls, says, shell
from tests.support.server import of_kind

DOCS = Path(__file__).parents[2] / "docs"


def test_each_promise_names_tests_that_exist():
    section = (DOCS / "security.md").read_text().partition("\n## Promises")[2].partition("\n## ")[0]
    rows = [row for row in section.splitlines() if row.startswith("| ") and not row.startswith("| Promise |")]
    assert rows
    for row in rows:
        named = re.findall(r"\[`(test_\w+)`\]\(([^)]+)\)", row)
        assert 0 < len(named) == row.count("`test_"), row
        for name, path in named:
            assert re.search(rf"^(async )?def {name}\(", (DOCS / path).read_text(), re.MULTILINE), (name, path)


def test_an_agent_reaches_neither_the_data_folder_nor_another_workspace(server, ada, model):
    first, second = ada.talk_to(WORKER), ada.talk_to(WORKER)
    model.will(shell("echo quince > note; cat note"), says("Done."))
    assert of_kind("tool_result", first.turn())[0]["output"] == "quince\n"
    for path in (first.workspace / "note", server.home / "secret_key"):
        assert path.is_file()
        tries = shell(f"ln -sf {path} link; cat link {path} ../{first.workspace.name}/note ../../secret_key")
        model.will(tries, calls("sys_os_read", path="link"), says("Done."))
        by_shell, by_tool = (result["output"] for result in of_kind("tool_result", second.turn()))
        assert by_shell.count("No such file") == 4 and "No such file" in by_tool


def test_an_order_that_was_not_signed_with_our_key_is_not_unpacked(tmp_path):
    class Marking:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    body = pickle.dumps(Marking())
    # A person can have any text encrypted, by storing it as a secret.
    for forged in (base64.b64encode(body), Fernet(Fernet.generate_key()).encrypt(body), cipher().encrypt(body)):
        with pytest.raises(InvalidToken):
            orders.unpacked(forged.decode())
    assert b"plum-4471" not in base64.urlsafe_b64decode(orders.packed("plum-4471"))
    assert not (tmp_path / "ran").exists()
    orders.unpacked(orders.packed(Marking()))
    assert (tmp_path / "ran").exists()
