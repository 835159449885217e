"""Documents on the command line."""

import re
import uuid
import zipfile

import pytest

from tests.authoring.test_cli_sync import folder as folder
from tests.support.command import call
from tests.support.documents import pdf, scan
from tests.support.script import calls, says

KETTLES = pdf("Hours", "Kettles may be returned within 17 days.")
PRICES = "Item;Price\r\nCafé;3,50\r\n".encode("cp1252")


def write_agent(path, more=""):
    (path / "docs").mkdir(parents=True)
    name = f"n{uuid.uuid4().hex[:8]}"
    (path / "agent.yaml").write_text(f"name: {name}\nprompt: Help.\nknowledge: [docs/]\n{more}")
    (path / "docs/Rück gabe #1.pdf").write_bytes(KETTLES)
    (path / "docs/prices.csv").write_bytes(PRICES)
    return name


def search_then_cite(request):
    found = re.search(r"doc:[0-9a-f]{8}", str(request))
    return says(f"17 days [{found[0]}] [doc:0badc0de].") if found else calls("search_knowledge", query="return kettle")


@pytest.mark.slow
def test_run_prints_sources_and_eval_searches_too(fresh, model, tmp_path):
    write_agent(tmp_path / "shop", "evals: [{name: a, input: Hi, expect: {type: contains, value: 17 days}}]")
    (tmp_path / "shop/docs/scan.pdf").write_bytes(scan())
    model.otherwise = search_then_cite
    assert fresh.command("validate", tmp_path / "shop").returncode == 0 and not (fresh.home / "documents").exists()
    done = fresh.command("run", tmp_path / "shop", "-p", "Can I return it?")
    assert re.search(r"Sources:\n  \[doc:\w+\] docs/Rück gabe #1.pdf, page 2\n  \[doc:0badc0de\] is no", done.stderr)
    assert "docs/scan.pdf is not searched. It has no text" in done.stderr
    assert fresh.command("eval", tmp_path / "shop").returncode == 0


def test_convert_carries_the_real_bytes(tmp_path, capsys):
    write_agent(tmp_path / "shop")
    call(capsys, "convert", tmp_path / "shop", "--to", "greenroom", "-o", tmp_path / "a.zip")
    call(capsys, "convert", tmp_path / "a.zip", "--to", "greenroom", "-o", tmp_path / "again")
    assert zipfile.ZipFile(tmp_path / "a.zip").read("docs/prices.csv") == PRICES
    assert (tmp_path / "again/docs/Rück gabe #1.pdf").read_bytes() == KETTLES
    assert "has documents" in call(capsys, "convert", tmp_path / "shop", "--to", "greenroom", status=2)[1]


def test_push_and_pull_carry_the_real_bytes(folder):
    a, b = folder("a"), folder("b")
    name = write_agent(a.path / "shop")
    assert "created" in a("push") and "up to date" in a("push")
    b("pull", name)
    here, there = a.path / "shop/docs", b.path / name / "docs"
    assert {each.name: each.read_bytes() for each in there.iterdir()} == {
        "Rück gabe #1.pdf": KETTLES,
        "prices.csv": PRICES,
    }
    assert "up to date" in b("push") and "nothing new" in b("pull", name)
    (there / "Rück gabe #1.pdf").write_bytes(pdf("9 days"))
    (there / "prices.csv").unlink()
    assert "version 2" in b("push")
    (here / "Rück gabe #1.pdf").write_bytes(pdf("30 days"))
    assert "Changed both" in a("pull", name, status=1)
    a("pull", "--force", name)
    assert [each.read_bytes() for each in here.iterdir()] == [pdf("9 days")]
