"""How blast_radius reads commands. Nothing here runs one."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.events import ToolCall, new_call_id
from runtime.policies.orchestration import BlastRadius
from runtime.policies.risk import worst_risk
from runtime.policies.safety import AskOnOsTools
from runtime.policies.verdict import Check
from runtime.tools.tool import ToolFailed

IRREVERSIBLE = [
    "git push --force",
    "git push origin main -uf",
    "git -C repo -c a=b push origin +main",
    "git push origin :old",
    "git push --force-with-lease=main",
    "git push && git reset origin/main --hard",
    "cd a\n/usr/bin/git 'push' \\\n --for\"ce\"",
    "A=1 sudo -u root env B=2 rm -r -f /",
    "rm ~/ --recursive",
    'rm -fR "$HOME"/*',
    "rm -rf //etc/../usr 2>/dev/null",
    "true;rm -rf /*",
    "bash -lc 'sh -c \"git push -f\"'",
    'echo "a $(git push -f) b"',
    "echo `git push -f`",
    "if true; then (git push -f); fi",
    "f() { git push -f; }",
    "echo a#b; git push -f",
    "# don't\ngit push -f",
    "eval git push -f",
    "ssh host 'git push -f'",
    "echo 'git push -f' | sh",
    "bash <<'END'\ngit push -f\nEND",
    "cat <<END\nit's $(git push -f)\nEND",
    "cat <<END\nit's\nEND\ngit push -f",
    "echo $((1<<2))\ngit push -f",
    "git >log 2>&1 push -f",
    "find . -exec git push -f {} +",
    "dd if=a of=/dev/sda",
]
RISKY = [
    "git push -u origin fix",
    "git push --follow-tags",
    "gh -R a/b pr merge 3",
    "kubectl -n a apply -f b",
    "./deploy.sh",
]
HARMLESS = [
    "",
    "git status | grep push -f list",
    "git commit -m 'git push --force; rm -rf /'",
    "git stash push",
    "git reset --hard HEAD~1",
    "rm -rf build /tmp/x ~/.cache",
    "rm -rf build; ls /",
    "ls # git push -f",
    "cat > notes <<'END'\ngit push -f `rm -rf /`\nEND",
    "dd if=a of=/dev/null",
    "echo 'unfinished",
]


@pytest.mark.parametrize("command", [*IRREVERSIBLE, *RISKY, *HARMLESS])
def test_commands_are_classed(command):
    risk = worst_risk(command)
    assert (risk and risk.irreversible) == (None if command in HARMLESS else command in IRREVERSIBLE)


@given(st.lists(st.sampled_from([*"'\"\\`()<>|&;#$ \n{}2", "$(", "<<a", "a", "sh", "-c", "git", "env", "é"])))
def test_any_text_can_be_read(pieces):
    assert worst_risk("".join(pieces)) is None


@pytest.mark.parametrize("command", ["a " * 200_000, "eval " * 500 + "true"], ids=["long", "deep"])
def test_a_command_that_cannot_be_checked_is_refused(command):
    with pytest.raises(ToolFailed, match="too long or too deeply"):
        worst_risk(command)


async def verdict_on(policy, tool, state=None, **arguments):
    turn, call = SimpleNamespace(name="agent"), ToolCall(id=new_call_id(), name=tool, arguments=arguments)
    return await policy.judge(Check("tool_call", turn, turn, call=call, state=state or {}))


@pytest.mark.parametrize(("tool", "key"), [("sys_os_shell", "command"), ("sys_terminal_send", "text")])
@pytest.mark.parametrize(
    ("parameters", "on_a_push"), [({}, "ask"), ({"risky_action": "DENY"}, "deny"), ({"gate_pushes": False}, "allow")]
)
async def test_the_shell_and_terminals_get_the_same_verdicts(tool, key, parameters, on_a_push):
    verdicts = [
        await verdict_on(BlastRadius(**parameters), tool, **{key: c}) for c in ("ls", "git push", "git push -f")
    ]
    assert [verdict.action for verdict in verdicts] == ["allow", on_a_push, "deny"]
    assert (await verdict_on(AskOnOsTools(), tool)).action == "ask"


@pytest.mark.parametrize(("keys", "action"), [("", "deny"), ("End", "deny"), ("Enter", "allow"), ("^M", "allow")])
async def test_a_line_typed_in_pieces_is_read_whole(keys, action):
    first = await verdict_on(BlastRadius(), "sys_terminal_send", text="git pu", keys=keys)
    assert (await verdict_on(BlastRadius(), "sys_terminal_send", first.state, text="sh -f")).action == action
