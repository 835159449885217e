"""Whatever a workspace holds goes into a backup and comes out, and whatever an archive holds stays in its folder."""

import contextlib
import gzip
import io
import os
import socket
import tarfile
import zlib
from datetime import UTC, datetime

import pytest

from authoring.backup import archive, packing
from authoring.backup.archive import BackupError, Damaged, End, Manifest
from authoring.backup.unpacking import unpack


def written(fill, **changes):
    about = {"format": 1, "greenroom": "9", "migrations": [], "columns": {}, "folders": ["workspaces"]} | changes
    with archive.writing(file := io.BytesIO()) as writer:
        writer.add_bytes(archive.MANIFEST, Manifest(created=datetime.now(UTC), **about).model_dump_json().encode())
        writer.add_bytes(archive.SECRET_KEY, b"made-up")
        fill(writer)
        writer.add_bytes(archive.END, End(rows={}, last_ids={}).model_dump_json().encode())
    return file.getvalue()


def read(data, target):
    target.mkdir()
    with archive.reading(io.BytesIO(data)) as entries:
        unpack(entries, archive.read_manifest(entries), target)
    return target


@pytest.fixture
def workspace(tmp_path):
    (path := tmp_path / "workspaces/a").mkdir(parents=True)
    return path


def copied(workspace):
    warnings = []
    data = written(lambda writer: packing.Packer(writer, warnings.append).pack(workspace.parent))
    return read(data, workspace.parents[1] / "copy") / "workspaces/a", warnings, gzip.decompress(data)


def test_odd_files_come_back_and_no_link_is_followed(workspace, tmp_path, monkeypatch):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private").write_text("plum-4471")
    names = ["new\nline", "-rf", "é" * 120, os.fsdecode(b"\xff\xfe"), "back\\slash", "end.json", " "]
    for name in names:
        (workspace / name).write_bytes(os.fsencode(name))
    links = {"file": str(tmp_path / "outside/private"), "folder": "../../outside", "loop": "loop"}
    for name, target in links.items():
        (workspace / name).symlink_to(target)
    (workspace / "locked").mkdir()
    (script := workspace / "locked/run").write_text("true")
    (workspace / "same").hardlink_to(script)
    script.chmod(0o4755)
    os.utime(script, (1e9, 1e9))
    (workspace / "locked").chmod(0o500)
    os.mkfifo(workspace / "pipe")
    monkeypatch.chdir(workspace)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")

    copy, warnings, raw = copied(workspace)
    assert b"plum-4471" not in raw and not warnings
    assert {path.name for path in copy.iterdir()} == {*names, *links, "locked", "same"}
    assert all((copy / name).read_bytes() == os.fsencode(name) for name in names)
    assert {name: str((copy / name).readlink()) for name in links} == links
    details = (copy / "locked/run").stat()
    assert (details.st_mode & 0o7777, details.st_mtime, details.st_nlink) == (0o755, 1e9, 2)
    assert (copy / "locked").stat().st_mode & 0o777 == 0o500


def test_endless_files_and_folders_are_left_out_and_named(workspace):
    with (workspace / "holes").open("wb") as file:
        file.truncate(2**40)
    workspace.joinpath(*["d"] * 150).mkdir(parents=True)
    (workspace / "kept").touch()
    copy, warnings, _ = copied(workspace)
    assert (copy / "kept").exists() and not (copy / "holes").exists()
    assert "too deeply" in warnings[0] and "holes" in warnings[1] and len(warnings) == 2


def test_files_that_change_while_they_are_read(workspace, monkeypatch):
    for name in ("gone", "piped", "linked", "forbidden", "kept"):
        (workspace / name).write_text(name)
    really_open = packing.open_regular

    def meddling(name, folder):
        if name == "forbidden":
            raise PermissionError(13, "Permission denied")
        if name != "kept":
            (workspace / name).unlink()
        if name == "piped":
            os.mkfifo(workspace / name)
        if name == "linked":
            (workspace / name).symlink_to("kept")
        return really_open(name, folder)

    monkeypatch.setattr(packing, "open_regular", meddling)
    copy, warnings, _ = copied(workspace)
    assert [path.name for path in copy.iterdir()] == ["kept"]
    assert [warning.split("'")[1] for warning in warnings] == ["workspaces/a/forbidden", "workspaces/a/linked"]
    with pytest.raises(BackupError, match="Permission denied"):
        documents = workspace.parent.rename(workspace.parent.with_name("documents"))
        written(lambda writer: packing.Packer(writer, warnings.append).pack(documents))


def test_a_file_that_shrinks_keeps_the_archive_whole():
    padded = packing.Padded(io.BytesIO(b"ab"))
    assert padded.read(4) == b"ab\0\0" and "shrank" in padded.fault


def entry(name, kind=tarfile.REGTYPE, link=""):
    made = tarfile.TarInfo(name)
    made.type, made.linkname, made.mode = kind, link, 0o700
    return made


@pytest.mark.parametrize(
    "entries",
    [
        [entry("../outside/x")],
        [entry("{outside}/x")],
        [entry("workspaces/a/../../../outside/x")],
        [entry("workspaces/a/..", tarfile.DIRTYPE)],
        [entry("workspaces/a/l", tarfile.SYMTYPE, "{outside}"), entry("workspaces/a/l/x")],
        [entry("workspaces/a/l", tarfile.SYMTYPE, "{outside}/kept"), entry("workspaces/a/l")],
        [entry("workspaces/a/l", tarfile.SYMTYPE, "{outside}"), entry("workspaces/a/l", tarfile.DIRTYPE)],
        [entry("workspaces/a/h", tarfile.LNKTYPE, "{outside}/kept")],
        [entry("workspaces/a/h", tarfile.LNKTYPE, "workspaces/a/../../secret_key")],
        [entry("workspaces/a/l", tarfile.SYMTYPE, "{outside}"), entry("workspaces/a/h", b"1", "workspaces/a/l/kept")],
        [entry("workspaces/a/pipe", tarfile.FIFOTYPE)],
        [entry("harnesses", tarfile.DIRTYPE)],
        [entry("greenroom.sqlite3")],
        [entry("tables/x", tarfile.SYMTYPE, "{outside}/kept")],
    ],
    ids=lambda entries: entries[-1].name,
)
def test_an_entry_that_has_no_place_is_refused(entries, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("kept")

    def fill(writer):
        for each in (entry("workspaces", tarfile.DIRTYPE), entry("workspaces/a", tarfile.DIRTYPE), *entries):
            writer.add(entry(each.name.format(outside=outside), each.type, each.linkname.format(outside=outside)))

    with pytest.raises(Damaged):
        read(written(fill), tmp_path / "copy")
    assert [(path.read_text(), path.stat().st_nlink) for path in outside.iterdir()] == [("kept", 1)]


def unpacked(data):
    with contextlib.suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(data)


def test_a_cut_or_a_changed_byte_anywhere_is_noticed(tmp_path):
    whole = written(lambda writer: writer.add_bytes("tables/a.0.jsonl", b"[1]\n"))
    assert (read(whole, tmp_path / "whole") / "tables/a.0.jsonl").read_text() == "[1]\n"
    # The first ten bytes are gzip's header, most of which says nothing of the contents.
    changed = [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in range(10, len(whole), 3)]
    # A changed byte can happen to spell the same contents another way, as among a run of zeros.
    changed = [data for data in changed if unpacked(data) != gzip.decompress(whole)]
    cut = [whole[:at] for at in range(len(whole) - 1, -1, -3)]
    for number, data in enumerate([b"", b"text", gzip.compress(gzip.decompress(whole)[:2048]), *changed, *cut]):
        with pytest.raises(BackupError):
            read(data, tmp_path / str(number))


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(BackupError, match="newer version 9"):
        read(written(lambda writer: None, format=2), tmp_path / "copy")
