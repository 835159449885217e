import json
import threading

from runtime.money import from_usd
from tests.support.agents import ASKING, PLAIN
from tests.support.caching import BYTES_A_TOKEN, assert_each_builds_on_the_last, assert_share_prompt_and_tools
from tests.support.script import calls, numbers, says, shell
from tests.support.server import of_kind, until

COMMENTED = "# Legal asked for this.\n" + ASKING


def results(events):
    return [(result["is_error"], result["output"]) for result in of_kind("tool_result", events)]


def test_a_wrong_write_goes_back_for_repair_and_the_trial_is_real_and_metered(ada, model):
    spent = ada.http.get("me").json()["spent_today_usd"]
    model.will(
        calls("write_agent", yaml=PLAIN + "allowed_tools: [send_mail]\n"),
        calls("write_agent", yaml=ASKING) + calls("try_agent", message="Hi"),
        shell("echo hi"),
        says("I may not."),
        says("Made it."),
    )
    conversation = ada.open(build=None)
    events = conversation.turn("An agent")
    wrong, saved, tried = results(events)
    assert wrong[0] and "line 3, error: allowed_tools[0]" in wrong[1]
    assert not saved[0] and "Asks you before" in saved[1]
    assert "It asked for approval" in tried[1] and tried[1].endswith("I may not.")
    assert model.requests[2]["system"][0]["text"] == "Be brief."
    assert (conversation.draft()["source"], conversation.draft()["version"]) == (ASKING, 1)
    assert sum(from_usd(usage["cost_usd"]) for usage in of_kind("usage", events)) == model.bill
    assert from_usd(ada.http.get("me").json()["spent_today_usd"]) - from_usd(spent) == model.bill


def test_repairs_are_bounded_and_the_last_good_draft_stays(ada, model):
    model.otherwise = lambda request: calls("write_agent", yaml="name: a\n")
    conversation = ada.open(build=ada.agent(PLAIN))
    end = conversation.turn()[-1]
    assert (end["status"], len(model.requests), conversation.draft()["source"]) == ("failed", 4, PLAIN)
    assert "the draft is as it was" in end["reason"]


def test_a_model_that_says_done_after_a_failed_write_is_corrected(ada, model):
    model.will(calls("write_agent", yaml=PLAIN + "allowed_tools: [send_mail]\n"), says("Done!"))
    conversation = ada.open(build=None)
    assert "not saved" in of_kind("notice", conversation.turn())[0]["text"]
    assert ada.http.post("conversations", json={"agent": conversation.agent}).status_code == 409


def test_an_edit_changes_only_what_was_asked_and_keeps_comments(ada, model):
    model.will(calls("write_agent", yaml=PLAIN), calls("edit_agent", old="Be brief.", new="Be friendly."))
    conversation = ada.open(build=ada.agent(COMMENTED))
    events = conversation.turn("Friendlier")
    assert "Legal asked" in json.dumps(model.requests[0]["messages"]) and "lose the comment" in results(events)[0][1]
    assert conversation.draft()["source"] == COMMENTED.replace("Be brief.", "Be friendly.")
    assert "-prompt: Be brief.\n+prompt: Be friendly." in of_kind("draft_saved", events)[0]["diff"]
    assert not of_kind("context", conversation.turn())


def test_the_builder_cannot_overwrite_an_edit_made_while_it_works(ada, model):
    edited, by_hand = threading.Event(), PLAIN + "description: By hand\n"
    model.will(
        says("Working.", edited) + calls("write_agent", yaml=ASKING) + calls("write_agent", yaml=ASKING),
        calls("edit_agent", old="Be brief.", new="Be friendly."),
    )
    conversation = ada.open(build=ada.agent(PLAIN))
    conversation.send()
    conversation.wait_for("text")
    ada.http.put(f"agents/{conversation.agent}", json={"source": by_hand, "version": 1})
    edited.set()
    assert "By hand" in results(conversation.finish())[0][1]
    assert conversation.draft()["source"] == by_hand.replace("Be brief.", "Be friendly.")


def test_stop_reaches_a_trial(ada, model):
    hold = threading.Event()
    model.will(calls("try_agent", message="Hi"), says("Thinking", hold))
    conversation = ada.open(build=ada.agent(PLAIN))
    conversation.send()
    until(lambda: len(model.requests) == 2)
    conversation.post("cancel")
    events = conversation.finish()
    hold.set()
    assert events[-1]["status"] == "cancelled" and len(of_kind("usage", events)) == 2
    holds = "select count(*) from budgets_charge where cost is null and agent_id = ?"
    assert ada.installation.query(holds, conversation.agent.replace("-", "")) == [(0,)]


def test_the_builder_looks_up_what_its_prompt_leaves_out(ada, model):
    model.will(calls("look_up", names=["tools", "blast_radius", "polices"]))
    ((_, found),) = results(ada.open(build=None).turn())
    assert "<mcp>.headers" in found and "gate_pushes" in found and 'Did you mean "policies"?' in found
    assert "gate_pushes" not in json.dumps(model.requests[0])


def test_a_trial_spends_from_the_builders_own_limits(ada, model):
    conversation = ada.open(build=ada.agent(PLAIN))
    conversation.post("policies", handler="cost_budget", factory_params={"max_cost_usd": 0.08})
    model.will(calls("try_agent", message="Hi"), says(*numbers(1, 8000)))
    assert conversation.turn()[-1]["status"] == "over_budget" and 60_000_000 < model.bill <= 80_000_000


def test_an_imported_agent_is_converted_only_when_the_builder_changes_it(ada, model):
    written = "---\nname: critic\ndescription: Reviews.\ntools: Read\n---\nBe harsh.\n"
    conversation = ada.open(build=ada.agent(written, filename="critic.md"))
    conversation.turn("Explain it")
    assert "sys_os_read" in json.dumps(model.requests[0]["messages"]) and conversation.draft()["source"] == written
    model.will(calls("edit_agent", old="harsh", new="fair"), calls("edit_agent", old="fair", new="kind"))
    conversation.turn("Kinder")
    assert (conversation.draft()["format"], conversation.draft()["version"]) == ("omnigent", 4)
    assert "Be kind." in conversation.draft()["source"]


def test_the_builders_requests_only_grow_through_its_edits_and_the_persons(ada, model):
    model.will(calls("write_agent", yaml=PLAIN), calls("edit_agent", old="brief", new="kind"), says("Made it."))
    conversation = ada.open(build=None)
    conversation.turn("An agent")
    by_hand = {"source": PLAIN + "description: By hand\n", "version": 2}
    ada.http.put(f"agents/{conversation.agent}", json=by_hand).raise_for_status()
    conversation.turn("Explain it")
    assert len(model.requests) == 4 and "By hand" in json.dumps(model.requests[-1])
    assert_each_builds_on_the_last(model.requests)
    ada.open(build=ada.agent(ASKING)).turn("Another")
    assert_share_prompt_and_tools(model.requests[0], model.requests[-1])
    assert len(json.dumps([model.requests[0]["system"], model.requests[0]["tools"]])) < 4000 * BYTES_A_TOKEN
