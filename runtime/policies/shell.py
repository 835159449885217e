"""Find the commands in a line of shell, without running or expanding anything."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from runtime.tools.tool import ToolFailed

LONGEST = 100_000
MOST_NESTED = 200
MOST_WRAPPED = 12
SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su"}
KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "coproc"}
WRAPPERS = {"sudo", "doas", "env", "command", "builtin", "exec", "nohup", "time", "timeout", "nice", "ionice", "xargs"}
WRAPPERS |= {"setsid", "stdbuf", "flock", "busybox", "npx", "uvx", "function"}
TAKE_SCRIPTS = {"eval", "ssh", "watch", "trap"}

ESCAPE, SUBSTITUTION = r"(?P<escape>\\.)", r"(?P<open>\$\(|`)"
QUOTED = re.compile(rf'{ESCAPE}|{SUBSTITUTION}|(?P<quote>")|(?P<text>[^\\$`"]+|.)', re.DOTALL)
BARE = re.compile(
    rf"""{ESCAPE}|{SUBSTITUTION}|(?P<quote>\$?")|'(?P<single>[^']*)'?|\$'(?P<ansi>(?:\\.|[^'\\])*)'?
    |(?P<input><<<)|<<-?[ \t]*(?P<heredoc>['"\\]?[\w.-]+['"]?)|(?P<group>[<>]?\()|(?P<close>\))
    |(?P<redirect>(?:\d|&)?[<>]{{1,2}}[&|]?)|(?P<end>[;&|\n])|(?P<blank>[ \t\r]+)|(?P<text>[\w./-]+|.)""",
    re.DOTALL | re.VERBOSE,
)


@dataclass
class _Command:
    closer: str = ""
    words: list[str] = field(default_factory=list)
    word: str | None = None
    quoted: bool = False
    redirect: str = ""


class _Scanner:
    """Never refuses: what a shell would call unfinished is read as far as it goes."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.commands: list[list[str]] = []
        self.inputs: list[str] = []
        """Here-documents and here-strings, which are data unless a shell reads them."""
        self.expanded: list[str] = []
        self._open, self._heredocs, self._unended = [_Command()], list[str](), False
        while self.at < len(text):
            self._step(self._open[-1])
        for command in self._open:
            self._end_command(command)

    def _step(self, command: _Command) -> None:
        found = (QUOTED if command.quoted else BARE).match(self.text, self.at)
        assert found and found.lastgroup
        kind, piece, self.at = found.lastgroup, found[found.lastgroup], found.end()
        if piece == "#" and kind == "text" and command.word is None:
            self.at = end if (end := self.text.find("\n", self.at)) >= 0 else len(self.text)
        elif kind in ("text", "single", "ansi"):
            command.word = (command.word or "") + piece
        elif kind == "escape":
            command.word = command.word if piece == "\\\n" else (command.word or "") + piece[1]
        elif kind == "quote":
            command.word, command.quoted = command.word or "", not command.quoted
        elif kind in ("open", "close") and piece == command.closer:
            self._end_command(self._open.pop())
        elif kind in ("open", "group"):
            if piece == "(":
                self._end_command(command)
            else:
                command.word = (command.word or "") + "$()"
            self._open.append(_Command("`" if piece == "`" else ")"))
        elif kind in ("end", "close"):
            self._end_command(command)
            if piece == "\n":
                self._read_heredocs()
        else:
            self._end_word(command)
            if kind == "heredoc":
                self._heredocs.append(piece)
            elif kind != "blank":
                command.redirect = kind

    def _end_word(self, command: _Command) -> None:
        if command.word is not None:
            {"": command.words, "input": self.inputs, "redirect": []}[command.redirect].append(command.word)
            command.word, command.redirect = None, ""

    def _end_command(self, command: _Command) -> None:
        self._end_word(command)
        self.commands.append(command.words)
        command.words, command.redirect = [], ""

    def _read_heredocs(self) -> None:
        while self._heredocs and not self._unended:
            written = self._heredocs.pop(0)
            name = written.strip("'\"\\")
            end = re.compile(rf"^\t*{re.escape(name)}$", re.MULTILINE).search(self.text, self.at)
            # With no end it may be a shift, as in $((1<<2)), so what follows is read as commands.
            self._unended = end is None
            if end:
                self.inputs.append(body := self.text[self.at : end.start()])
                self.expanded += [body] if name == written and ("$(" in body or "`" in body) else []
                self.at = end.end()


def commands_in(text: str) -> Iterator[list[str]]:
    """Each as its program's bare name and its arguments, with those inside `bash -c`, `sudo` and `$(…)`."""
    scripts, room = [text], LONGEST
    for count, script in enumerate(scripts):
        if (room := room - len(script)) < 0 or count > MOST_NESTED:
            raise ToolFailed("This command is too long or too deeply nested to check. Split it up.")
        scanned = _Scanner(script)
        scripts += ['"' + body.replace('"', "") + '"' for body in scanned.expanded]
        commands = [command for words in scanned.commands for command in _unwrapped(words)]
        reads_its_input = False
        for program, *arguments in commands:
            operands = [word for word in arguments if not word.startswith("-")]
            if program in SHELLS and any(re.fullmatch(r"-(?=.*c)[A-Za-z]+|--command", word) for word in arguments):
                scripts += operands
            elif program in TAKE_SCRIPTS:
                scripts.append(" ".join(arguments if program == "eval" else ["env", *arguments]))
            else:
                reads_its_input |= program in SHELLS
        if reads_its_input:
            scripts += scanned.inputs
            for words in commands:
                if words[0] in ("echo", "printf"):
                    scripts.append(" ".join(["env", *words[1:]]).replace("\\n", "\n"))
        yield from commands


def _unwrapped(words: list[str]) -> Iterator[list[str]]:
    start = next((i for i, word in enumerate(words) if word not in KEYWORDS and not re.match(r"\w+\+?=", word)), None)
    if start is None:
        return
    starts, program = [start], posixpath.basename(words[start])
    if program in WRAPPERS:
        # Only the wrapper knows which of its options take a value, so any word might be the program.
        later = [i for i in range(start + 1, len(words)) if not re.match(r"-|\w+=", words[i])]
        starts += later[:MOST_WRAPPED]
    elif program == "find":
        starts += [i + 1 for i, word in enumerate(words[:-1]) if word in ("-exec", "-execdir")][:MOST_WRAPPED]
    yield from ([posixpath.basename(words[i]), *words[i + 1 :]] for i in starts)
