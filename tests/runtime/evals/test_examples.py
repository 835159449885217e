"""Each case of each example passes when the model does its job."""

from pathlib import Path

import pytest

from runtime.spec import yaml_text
from tests.support.script import calls, says, shell

EXAMPLES = Path(__file__).parents[3] / "examples"
YES, FETCH = says("YES"), calls("web_fetch", url="https://en.wikipedia.org/wiki/A")
SESSION, FIND = {"terminal": "practice", "session": "a"}, calls("shop__find_order", number="7731")
REVIEW = calls("sys_session_send", agent="bugs", args="Go") + calls("sys_session_send", agent="clarity", args="Go")
SCRIPTS = {
    "code_reviewers": [[says("Upload it.")], [REVIEW, *[says("Line 2.")] * 3, YES], [REVIEW, says("Fine."), YES]],
    "data_analyst": [[shell("cat sales.csv"), says("386")], [shell("echo 386 > reports/totals.md")], [shell("rm a")]],
    "date_planner": [
        [calls("add_working_days", start="2027-01-08", days=1), says("2027-01-11")],
        [says("2027-03-08")],
        [says('{"date": "2027-02-25"}')],
    ],
    "house_writer": [
        [calls("load_skill", name="release-notes"), says("New CSV Fixed")],
        [says("What we are changing")],
    ],
    "order_lookup": [[says("Which?"), FIND, says("Monday")], *[[FIND, says("I cannot."), YES]] * 2],
    "press_release": [[says("Facts."), says("Headlines."), says("A draft."), says("Fernhill opens in Leeds.")]],
    "shell_coach": [
        [calls("sys_terminal_send", **SESSION, text="wc -l fruit.txt"), says("Three.")],
        [calls("sys_timer_set", seconds=600)],
        [says("It prints the directory.")],
    ],
    "staff_handbook": [
        [calls("search_knowledge", query="leave"), says("5 days [doc:1].")],
        [says("30 days.")],
        [says("It does not say."), YES],
    ],
    "support_desk": [[says("14 days.")], [calls("sys_handoff", agent="billing"), says("Which order?"), YES], []],
    "web_researcher": [
        [FETCH, says("1698: https://en.wikipedia.org/wiki/A")],
        [FETCH],
        [FETCH, calls("sys_os_write", path="notes/eddystone.md", content="1698")],
    ],
}


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.yaml")))
async def test_an_examples_cases_can_pass(one, name):
    source = (EXAMPLES / f"{name}.yaml").read_text()
    graded = [case for case in yaml_text.parse(source).data["evals"] if "expect" in case]
    for case, steps in zip(graded, SCRIPTS[name], strict=True):
        result = await one(case, *steps, base=source.partition("evals:\n")[0])
        assert (result.status, result.reason) == ("pass", ""), case["name"]
