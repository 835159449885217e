"""Keep the shell to some commands, or from some."""

import re
import shlex
from fnmatch import fnmatchcase

from pydantic import Field

from runtime.policies.shell import LONGEST, commands_in
from runtime.policies.verdict import ALLOW, Check, Policy, Verdict
from runtime.spec.os_env import SHELL, TERMINAL_TOOLS

# Only what the shell passes on as written: no variable, substitution, redirection, group or comment.
PIECE = re.compile(
    r"""(?P<joint>&&|\|\||[;|\n])|2>&1(?=[\s;|&]|$)|'[^']*'|"[^"$`\\]*"|[^'"$`\\;|&<>(){}#\n\r]|(?P<other>.)""",
    re.DOTALL,
)


class LimitCommands(Policy):
    """Denies a shell command unless it matches `allow`, or if it matches `deny`."""

    allow: list[str] | None = Field(None, min_length=1)
    deny: list[str] = Field([])

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.call.name in TERMINAL_TOOLS[:2]:
            return Verdict("deny", "What is typed in a terminal cannot be checked against the list of commands.")
        if check.call is None or check.call.name != SHELL:
            return ALLOW
        reason = self.objection(str(check.call.arguments.get("command", "")))
        return Verdict("deny", reason) if reason else ALLOW

    def objection(self, script: str) -> str | None:
        for words in commands_in(script) if self.deny else ():
            if pattern := _match(words, [*self.deny, *(re.sub(r"^\S*/(?=\w)", "", each) for each in self.deny)]):
                return f'This agent may not run "{pattern}".'
        if self.allow is None:
            return None
        commands = _plain_commands(script)
        if commands is None or not all(_match(words, self.allow) for words in commands):
            return f"This agent runs only these commands, with no variables or redirection: {', '.join(self.allow)}."
        return None

    def promises(self) -> list[str]:
        lists = {
            "Starts only these shell commands": self.allow,
            "Refuses these shell commands, though a script still can run them": self.deny,
        }
        return [f"{words}: {', '.join(patterns)}" for words, patterns in lists.items() if patterns]


def _match(words: list[str], patterns: list[str]) -> str | None:
    line = " ".join(words)
    for pattern in patterns:
        wanted = " ".join(pattern.split()).replace("[", "[[]").replace("?", "[?]")
        if fnmatchcase(line, wanted) or fnmatchcase(line, wanted.removesuffix(" *")):
            return pattern
    return None


def _plain_commands(script: str) -> list[list[str]] | None:
    """None when the words that the shell will run cannot be told from the text."""
    if len(script) > LONGEST:
        return None
    lines, start = [], 0
    for piece in PIECE.finditer(script):
        if piece["other"]:
            return None
        if piece["joint"]:
            lines.append(script[start : piece.start()])
            start = piece.end()
    commands = [words for line in (*lines, script[start:]) if (words := shlex.split(line))]
    return None if any(" " in words[0] or "=" in words[0] for words in commands) else commands
