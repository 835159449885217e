"""Folders, archives and uploads."""

import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.formats import archives
from runtime.formats.collection import read_upload
from runtime.formats.disk import read_path
from tests.support.agents import PLAIN
from tests.support.own_files import write_files

AGENT = {
    "größe.yaml": "\ufeffname: size\r\ninstructions: AGENTS.md\r\ntools: {aide: {type: agent, config: aide.yaml}}\r\n",
    "AGENTS.md": "Measure.\r\nTwice.\r\n",
    "aide.yaml": PLAIN,
    "notes/read me.txt": "Nothing names this.",
}


def zipped(files, mode=stat.S_IFREG):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def tarred(files, kind=tarfile.REGTYPE):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, data in files.items():
            entry, data = tarfile.TarInfo(name), data.encode() if isinstance(data, str) else data
            entry.size, entry.type = len(data), kind
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def refusal(data):
    (reading,) = read_upload({"a.zip": data})
    assert reading.spec is None
    return reading.problems[0].message


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("folder", ["", "./", "my agent/", "outer\\inner\\"])
def test_an_archive_gives_what_its_folder_gives_and_keeps_every_byte(pack, folder, tmp_path):
    clutter = {"__MACOSX/._a.yaml": b"\0\5", f"{folder}.DS_Store": b"\xff", f"{folder}.env": "KEY=1"}
    (packed,) = read_upload({"a.zip": pack({folder + name: text for name, text in AGENT.items()} | clutter)})
    write_files(tmp_path, AGENT)
    (plain,) = read_path(tmp_path)
    assert packed.runnable() == plain.runnable() and plain.spec.instructions == "Measure.\nTwice.\n"
    assert {packed.package.filename: packed.package.source, **packed.package.files} == AGENT
    assert "notes/read me.txt" not in plain.package.files


def test_a_folder_of_agents_gives_each_and_passes_over_other_files(tmp_path):
    others = {"README.md": "---\ntitle: Ours\n---\nHi", "compose.yaml": "services: {}", "x.py": "print(1)"}
    write_files(tmp_path, {"a.yaml": PLAIN, "b.yml": PLAIN.replace("plain", "second")} | others)
    assert [reading.spec.name for reading in read_path(tmp_path)] == ["plain", "second"]


def test_a_file_that_is_not_text_is_named_and_left_out():
    (reading,) = read_upload({"a.zip": zipped({"agent.yaml": PLAIN, "logo.png": b"\x89PNG"})})
    assert reading.spec and [(p.severity, p.file) for p in reading.problems] == [("warning", "logo.png")]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "name", ["../note.txt", "/etc/note", "a/../../b", "..\\note", "C:\\note", "~/.profile", "a\nb"]
)
def test_a_path_that_escapes_is_refused(pack, name):
    assert "leads outside" in refusal(pack({"agent.yaml": PLAIN, name: "x"}))


def test_links_and_devices_are_refused():
    assert "has a link" in refusal(zipped({"agent.yaml": "/etc/passwd"}, stat.S_IFLNK))
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        assert "has a link" in refusal(tarred({"agent.yaml": ""}, kind))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_huge_contents_are_refused_without_being_expanded(pack):
    bomb = pack({"agent.yaml": PLAIN, "zeros": bytes(200_000_000)})
    tracemalloc.start()
    message = refusal(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "at most 25 MB" in message and peak < 150_000_000
    assert "5,000 entries" in refusal(pack({f"f{number}": "" for number in range(5001)}))


@given(st.sampled_from([zipped(AGENT), tarred(AGENT), archives.pack(AGENT)]), st.data())
def test_a_damaged_archive_never_raises(whole, data):
    damaged = bytearray(whole[: data.draw(st.integers(len(whole) // 2, 2 * len(whole)))])
    for place, byte in data.draw(
        st.dictionaries(st.integers(4, len(damaged) - 1), st.integers(0, 255), max_size=4)
    ).items():
        damaged[place] = byte
    assert all(reading.spec or reading.blocking for reading in read_upload({"a.zip": bytes(damaged)}))
