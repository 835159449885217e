"""Folders, archives and uploads."""

import gzip
import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.formats import archives
from runtime.formats.collection import bundle_of, read_upload
from runtime.formats.disk import read_path
from runtime.spec.reader import Package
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
    bomb = pack({"agent.yaml": PLAIN, "zeros": bytes(120_000_000)})
    tracemalloc.start()
    message = refusal(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "at most 25 MB" in message and peak < 115_000_000
    assert "5,000 entries" in refusal(pack({f"f{number}": "" for number in range(5001)}))


@given(st.sampled_from([zipped(AGENT), tarred(AGENT), archives.pack(AGENT)]), st.data())
def test_a_damaged_archive_never_raises(whole, data):
    damaged = bytearray(whole[: data.draw(st.integers(len(whole) // 2, 2 * len(whole)))])
    for place, byte in data.draw(
        st.dictionaries(st.integers(4, len(damaged) - 1), st.integers(0, 255), max_size=4)
    ).items():
        damaged[place] = byte
    assert all(reading.spec or reading.blocking for reading in read_upload({"a.zip": bytes(damaged)}))


def tar_entry(kind, body=b"", name="agent.yaml"):
    entry = tarfile.TarInfo(name)
    entry.type, entry.size = kind, len(body)
    return entry.tobuf(tarfile.USTAR_FORMAT) + body + bytes(-len(body) % 512)


def test_headers_that_are_slow_to_parse_are_refused():
    agent = tar_entry(tarfile.REGTYPE, PLAIN.encode())
    keys = [b"13 k%06d=1\n" % number for number in range(2000)]
    assert read_upload({"a.tgz": gzip.compress(tar_entry(tarfile.XGLTYPE, keys[0]) + agent)})[0].spec
    assert "damaged" in refusal(gzip.compress(tar_entry(tarfile.XGLTYPE, b"".join(keys[:100])) + agent))
    assert "headers that are too long" in refusal(gzip.compress(tar_entry(tarfile.XHDTYPE, b"".join(keys)) + agent))
    assert "5,000 entries" in refusal(b"PK\x03\x04" + b"PK\x01\x02" * 20_000)


@pytest.mark.parametrize(
    ("filename", "others"),
    [
        ("tracker.yaml", ["other.yaml"]),
        ("tracker.yaml", ["agent.yaml", ".environment/notes.txt"]),
        ("agent.yaml", ["config.yaml"]),
        ("deep/down/main.yaml", ["deep/down/other.yaml"]),
        ("agents/x.yaml", ["agents/y.yaml"]),
    ],
)
def test_a_bundle_opens_as_the_agent_that_it_was_made_of(filename, others, tmp_path):
    package = Package(filename, PLAIN, dict.fromkeys(others, PLAIN.replace("plain", "other")))
    for folder in ("", "unpacked/"):
        packed = archives.pack({folder + name: text for name, text in bundle_of(package).items()})
        assert [reading.package for reading in read_upload({"a.zip": packed})] == [package]
    write_files(tmp_path, bundle_of(package))
    assert [reading.spec.name for reading in read_path(tmp_path)] == ["plain"]


@pytest.mark.parametrize("broken", ["name: a\npromt: Hi\n", PLAIN.encode("utf-16")])
def test_a_broken_main_file_is_not_passed_over_for_another(broken):
    assert refusal(zipped({"agent.yaml": broken, "aide.yaml": PLAIN}))


def test_yaml_in_agents_finds_the_files_beside_it(tmp_path):
    files = {f"agents/{name}": text for name, text in AGENT.items()} | {"README.md": "Hi"}
    write_files(tmp_path, files)
    (plain,), (packed,) = read_path(tmp_path), read_upload({"a.zip": zipped(files)})
    assert plain.runnable() == packed.runnable() == read_path(tmp_path / "agents/größe.yaml")[0].runnable()
    assert {packed.package.filename: packed.package.source, **packed.package.files} == AGENT
    assert [problem.file for problem in packed.problems] == ["README.md"]


@pytest.mark.parametrize("folder", ["", "ml_team/"])
def test_agent_definitions_are_found_from_the_root_of_a_project(folder, tmp_path):
    call = "AgentConfig(name='a', team='data', role='Sort.', tools=[], rules_path='config/agent_rules/a.yaml')"
    rules = 'version: "1.0"\nagent: a\nrules: []\n'
    write_files(tmp_path, {f"{folder}config/agent_defs.py": call, f"{folder}config/agent_rules/a.yaml": rules})
    (reading,) = read_path(tmp_path)
    assert reading.runnable().name == "a"


def test_each_of_several_agents_keeps_the_folder_that_its_evals_start_from():
    tested = PLAIN + "evals: [{name: a, input: Hi, working_dir: ./start}]\n"
    readings = read_upload({"a.zip": zipped({"a.yaml": tested, "b.yaml": PLAIN, "start/x.txt": "x", "y.txt": "y"})})
    assert [reading.package.files for reading in readings] == [{"start/x.txt": "x"}, {}]


def test_a_small_archive_cannot_multiply_into_a_large_import(monkeypatch):
    monkeypatch.setattr("runtime.formats.collection.MOST_AGENTS", 3)
    monkeypatch.setattr("runtime.formats.collection.MOST_IN_ALL", 1000)
    calls = "AgentConfig(name='a', team='data', role='Sort.', tools=[])\n" * 2
    assert "more than 3 agents" in refusal(zipped({"a.py": calls, "b.py": calls}))
    sharing = dict.fromkeys(["a.yaml", "b.yaml"], "name: a\ninstructions: p.txt\n")
    assert "1,000 characters" in refusal(zipped(sharing | {"p.txt": "x" * 600}))


@pytest.mark.parametrize(
    ("path", "listed", "name"),
    [
        ("agents/review/critic.md", "[]", "plugin-pack::critic"),
        ("more/critic.md", '"./more/"', "plugin-pack::critic"),
        ("more/critic.md", '["./more/critic.md", "../x.md", 1]', "plugin-pack::critic"),
        (".claude/agents/critic.md", None, "critic"),
    ],
)
def test_markdown_agents_are_found_where_claude_code_keeps_them(path, listed, name, tmp_path):
    files = {path: "---\nname: critic\ndescription: Reads.\n---\nRead.\n"}
    files |= {".claude-plugin/plugin.json": f'{{"name": "pack", "agents": {listed}}}'} if listed else {}
    write_files(tmp_path, files)
    assert [reading.spec.name for reading in (*read_path(tmp_path), *read_upload({"a.zip": zipped(files)}))] == [
        name
    ] * 2


def test_a_path_that_is_too_long_is_an_error(tmp_path):
    assert "too long" in read_path(tmp_path / ("a" * 400))[0].problems[0].message
