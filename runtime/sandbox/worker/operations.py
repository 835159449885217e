"""What each tool does. Every function runs in a process of its own, inside the sandbox."""

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader
    from typing import Any

PAGE_BYTES = 30_000
BLOCK_BYTES = 2**16
LARGEST_EDIT = 20_000_000
MOST_PATHS = 500


def _open(path: str) -> "BufferedReader":
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError(f"{path} is not a regular file. List a folder with sys_os_glob.")
    return open(path, "rb")


def shell(command: str, timeout: float = 0) -> str:
    os.execv("/bin/bash", ["bash", "-c", command])


def execute(command: "list[str]", env: "dict[str, str]", stdio: int, stdout: int) -> str:
    os.dup2(stdio, 0)
    os.dup2(stdout, 1)
    os.close(stdio)
    os.close(stdout)
    try:
        os.execvpe(command[0], command, os.environ | env)
    except FileNotFoundError:
        raise ValueError(f"{command[0]}: command not found in the sandbox.") from None


def terminal(cwd: str, **arguments: "Any") -> str:
    if TYPE_CHECKING:
        from runtime.sandbox.worker.terminal import run
    else:
        from terminal import run

    os.chdir(cwd)
    os._exit(run(**arguments))


def _skip_towards(file: "BufferedReader", line: int) -> int:
    """Move to the start of a line that is at most a block before this one. Returns its number."""
    number, start = 1, 0
    while (block := file.read(BLOCK_BYTES)) and number + (ends := block.count(b"\n")) <= line:
        if ends:
            number, start = number + ends, file.tell() - len(block) + block.rindex(b"\n") + 1
        if number == line:
            break
    file.seek(start)
    return number


def read(path: str, offset: int = 1, limit: int = 2000, column: int = 1) -> str:
    page = bytearray()
    with _open(path) as file:
        number, at = _skip_towards(file, offset) if offset > 1 else 1, 1
        while piece := file.readline(min(PAGE_BYTES, column - at) if number == offset and at < column else PAGE_BYTES):
            if (number, at) >= (offset, column):
                if number >= offset + limit or len(page) + len(piece) > PAGE_BYTES:
                    inside = f" and column={at}" if at > 1 else ""
                    page += f"{chr(10) * bool(inside)}[More follows. Read on with offset={number}{inside}.]".encode()
                    break
                page += piece
            number, at = (number + 1, 1) if piece.endswith(b"\n") else (number, at + len(piece))
    if b"\0" in page:
        raise ValueError(f"{path} is not UTF-8 text.")
    if not page and offset > 1:
        raise ValueError(f"{path} ends before line {offset}.")
    return page.decode("utf-8-sig", "replace")


def write(path: str, content: str) -> str:
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        return f"Wrote {file.write(content.encode())} bytes to {path}."


def edit(path: str, edits: "Any" = (), **single: str) -> str:
    replacements = [*edits, *([single] if single else [])]
    if not replacements or len(single) == 1:
        raise ValueError("Give oldText and newText, or edits.")
    with _open(path) as file:
        data = file.read(LARGEST_EDIT + 1)
    if len(data) > LARGEST_EDIT:
        raise ValueError(f"{path} is larger than {LARGEST_EDIT:,} bytes.")
    for replacement in replacements:
        old, new = replacement["oldText"].encode(), replacement["newText"].encode()
        if b"\r" in data and data.count(b"\r\n") == data.count(b"\n") > 0:
            # Models write plain line ends. The file keeps its own.
            old, new = (text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for text in (old, new))
        if (count := data.count(old)) != 1:
            raise ValueError(f"oldText must occur once in {path}, and occurs {count} times. Nothing was changed.")
        data = data.replace(old, new)
    with open(path, "wb") as target:
        target.write(data)
    return f"Edited {path}."


def glob(pattern: str, path: str = "") -> str:
    import glob

    matches = glob.iglob(os.path.join(glob.escape(path), pattern), recursive=True)
    found = [match + "/" * os.path.isdir(match) for _, match in zip(range(MOST_PATHS + 1), matches, strict=False)]
    more = [f"[More than {MOST_PATHS} match. Narrow the pattern.]"] if len(found) > MOST_PATHS else []
    return "\n".join([*sorted(found[:MOST_PATHS]), *more]) or "Nothing matches."


def grep(pattern: str, path: str = "", glob: str = "*", ignore_case: bool = False) -> str:
    options = ["-rnIHP" + "i" * ignore_case, "--exclude-dir=.git", f"--include={glob.rpartition('/')[2]}"]
    arguments = ["grep", *options, "-e", pattern, "--", *([path] if path else [])]
    status = os.waitstatus_to_exitcode(os.waitpid(os.posix_spawnp("grep", arguments, os.environ), 0)[1])
    if status not in (0, 1):
        raise ValueError("The search failed.")
    return "Nothing matches." if status else ""
