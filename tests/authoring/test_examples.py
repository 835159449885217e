"""Every example is offered on Home, validates cleanly, and does its job on the real server."""

import pytest

from authoring.agents.examples import examples
from authoring.agents.models import Agent
from runtime.spec.reader import read_agent
from tests.support.script import calls, says, shell
from tests.support.server import of_kind

SESSION = {"terminal": "practice", "session": "a"}
JOBS = {
    "support_desk": ([calls("sys_handoff", agent="billing")], "billing now has"),
    "data_analyst": ([shell("expr 6 '*' 7 | tee reports/total")], "42"),
    "code_reviewers": ([calls("sys_session_send", agent="bugs", args="Review"), says("No bugs.")], "No bugs."),
    "web_researcher": ([calls("sys_os_write", path="notes/a.md", content="abc")], "Wrote 3 bytes"),
    "date_planner": ([calls("add_working_days", start="2027-01-01", days=1)], "Monday 2027-01-04"),
    "order_lookup": ([calls("shop__find_order", number="7731")], "Two kettles"),
    "house_writer": ([calls("load_skill", name="incident-report")], "Give times in UTC"),
    "staff_handbook": ([calls("search_knowledge", query="reimbursing travel")], "within 30 days"),
    "press_release": ([*[says("Notes.")] * 3, says("Fernhill opens.")], "Fernhill opens."),
    "shell_coach": (
        [calls("sys_terminal_launch", **SESSION), calls("sys_timer_set", seconds=3600)],
        "timer_id",
    ),
}


@pytest.mark.parametrize("name", examples())
def test_an_example_does_its_job(name, ada, model):
    steps, expected = JOBS[name]
    assert read_agent(examples()[name].source).problems == ()
    model.will(*steps)
    chat = ada.talk_to(examples()[name].source)
    chat.send()
    if "type: hitl" in examples()[name].source:
        chat.post(f"approvals/{chat.wait_for('approval_requested')[0]['id']}", allow=True)
    events = chat.finish()
    results = of_kind("tool_result", events)
    assert events[-1]["status"] == "done", events[-1]
    assert not any(result["is_error"] for result in results) and expected in results[-1]["output"], results


def test_home_makes_an_agent_from_an_example(owners):
    assert all(f"/examples/{name}/" in owners.get("/").text for name in JOBS)
    assert "What it can do" in owners.post("/examples/support_desk/", follow=True).text
    assert Agent.objects.get().draft.source == examples()["support_desk"].source
