import os

from tests.support.sandbox import failure


async def test_reading_pages_through_a_file(boxed, workspace):
    (workspace / "long.txt").write_text("".join(f"line {n}\n" for n in range(1, 9001)))
    (workspace / "wide.txt").write_text("x" * 100_000 + "\nnext\n")
    (workspace / "image.png").write_bytes(b"\x89PNG\0")
    os.mkfifo(workspace / "pipe")
    tools = boxed()
    assert (
        await tools.read(path="long.txt", offset=5, limit=2) == "line 5\nline 6\n[More follows. Read on with offset=7.]"
    )
    assert (await tools.read(path="wide.txt")).endswith("x\n[More follows. Read on with offset=1 and column=30001.]")
    assert await tools.read(path="wide.txt", column=99_998) == "xxx\nnext\n"
    assert await tools.read(path="wide.txt", offset=2) == "next\n"
    assert "not UTF-8 text" in await failure(tools.read(path="image.png"))
    assert "not a regular file" in await failure(tools.read(path="pipe"))


async def test_an_edit_is_exact_and_all_or_nothing(boxed, workspace):
    file = workspace / "a.txt"
    file.write_bytes(b"one\r\ntwo\r\ntwo\r\ncaf\xe9\r\n")
    tools = boxed(write_paths=["."])
    edits = [{"oldText": "one", "newText": "1"}, {"oldText": "two", "newText": "2"}]
    assert "occurs 2 times" in await failure(tools.edit(path="a.txt", edits=edits))
    await tools.edit(path="a.txt", oldText="one\ntwo", newText="1\n2")
    assert file.read_bytes() == b"1\r\n2\r\ntwo\r\ncaf\xe9\r\n"


async def test_finding_files_and_lines(boxed, workspace):
    (workspace / "docs").mkdir()
    (workspace / "docs/a.md").write_text("Größe 17\n")
    (workspace / "b.txt").write_text("größe 9\n-e\n")
    tools = boxed()
    assert await tools.glob(pattern="*") == "b.txt\ndocs/"
    assert await tools.glob(pattern="**/*.md") == await tools.glob(pattern="*", path="docs") == "docs/a.md"
    assert await tools.grep(pattern=r"größe \d+", glob="*.md", ignore_case=True) == "docs/a.md:1:Größe 17\n"
    assert await tools.grep(pattern="-e") == "b.txt:2:-e\n"
    assert await tools.grep(pattern="$(touch x)") == "Nothing matches."


async def test_a_line_is_found_far_into_a_file_and_after_very_long_ones(boxed, workspace):
    lines = [f"{number} {'x' * (200_000 if number % 1000 == 0 else number % 90)}\n" for number in range(1, 4000)]
    (workspace / "long.txt").write_text("".join(lines))
    tools = boxed()
    for number in (2, 999, 1001, 1002, 2500, 3001, 3999):
        assert (await tools.read(path="long.txt", offset=number, limit=1)).startswith(lines[number - 1])
    assert (await tools.read(path="long.txt", offset=2000, column=3)).startswith("00 xxx")
    assert "ends before line 4000" in await failure(tools.read(path="long.txt", offset=4000))
