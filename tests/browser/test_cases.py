import pytest
from playwright.sync_api import expect

from runtime.spec.editing.eval_edits import cases_in
from tests.support.agents import PLAIN, WORKER
from tests.support.browser import say
from tests.support.script import calls, says

pytestmark = pytest.mark.slow

SUITE = PLAIN + "evals:\n  # the first\n  - name: greets\n    input: Hi  # short\n\n# the end\ndescription: Kept\n"


def source_of(ada, agent):
    return ada.http.get(f"agents/{agent}").json()["source"]


def test_the_toggle_loses_nothing_and_a_run_saves_first(page, studio, ada, model):
    agent, tab = studio(SUITE, "evals"), page.locator("eval-cases")
    page.get_by_role("tab", name="YAML").click()  # So that the editor of cases is the page's second.
    expect(page.locator("#panel-yaml .ace_tag").first).to_be_visible()
    page.get_by_role("tab", name="Evals").click()
    tab.get_by_text("greets").click()
    tab.get_by_label("Message").fill("Hello")
    tab.get_by_role("button", name="Add an expectation").click()
    tab.get_by_role("button", name="YAML").click()
    expect(tab.locator(".ace_content")).to_contain_text("input: Hello  # short")
    expect(tab.locator(".problems")).to_contain_text('Line 8: Contains needs "value"')

    tab.locator(".ace_content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("        value: [")
    tab.get_by_role("button", name="Form").click()
    expect(tab.locator("[data-part=note]")).to_contain_text("not valid YAML")
    tab.locator(".ace_content").click()
    page.keyboard.press("Control+End")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.keyboard.insert_text("there  # typed")
    tab.get_by_role("button", name="Form").click()
    tab.locator(".case").get_by_text("greets").click()
    expect(tab.get_by_label("Text")).to_have_value("there")

    model.will(calls("edit_agent", old="Be brief.", new="Be kind."), says("Changed."))
    say(page.locator("#panel-builder live-chat"), "Kinder")
    expect(tab).to_contain_text("Saving keeps both edits")
    expect(page.locator("#panel-builder live-chat")).to_have_attribute("data-state", "idle")
    spent = page.locator("#spent-today").inner_text()
    model.will(says("Hello there.", input_tokens=10_000))
    tab.get_by_role("button", name="Run this case").click()
    expect(tab.locator(".case > summary")).to_contain_text("Pass")
    expect(page.locator("#spent-today")).not_to_have_text(spent)
    added = "Hello  # short\n    expect:\n      - type: contains\n        value: there  # typed"
    assert source_of(ada, agent) == SUITE.replace("brief", "kind").replace("Hi  # short", added)


def test_cases_are_added_imported_and_removed(page, studio, ada):
    page.expected_complaints.append("422")
    agent, tab = studio(PLAIN, "evals"), page.locator("eval-cases")
    tab.get_by_role("button", name="Add a case").click()
    tab.get_by_label("Message").fill("Hi")
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator(".faults")).to_have_text("Expectation 1: Fill it in, or remove it.")
    tab.get_by_label("Text").fill("Hello")
    sheet = {"name": "a.csv", "mimeType": "text/csv", "buffer": "Question;Answer\nCafé?;Oui".encode("cp1252")}
    tab.get_by_label("Import a CSV").set_input_files(sheet)
    expect(tab).to_contain_text("2 cases in version 3")
    tab.get_by_role("button", name="Remove case").click()
    tab.get_by_role("button", name="Save").click()
    expect(tab).to_contain_text("1 case in version 4")
    assert [case["input"] for case in cases_in(source_of(ada, agent))] == ["Café?"]


def test_a_removal_that_cannot_be_written_costs_no_typing(page, studio):
    page.expected_complaints.append("422")
    studio(PLAIN + "evals:\n  - {name: first, input: &hi Hi}\n  - {name: second, input: *hi}\n", "evals")
    tab = page.locator("eval-cases")
    tab.get_by_text("first").click()
    tab.get_by_label("Name", exact=True).fill("typed")
    tab.get_by_role("button", name="Remove case").click()
    tab.get_by_role("button", name="YAML").click()
    expect(tab.locator(".case > summary b")).to_have_text(["typed", "second"])
    tab.get_by_role("button", name="YAML").click()
    expect(tab.locator(".ace_content")).to_contain_text("typed")


def test_the_tab_follows_a_save_from_elsewhere_and_a_phone_shows_the_name(page, studio, ada):
    page.set_viewport_size({"width": 375, "height": 700})
    source = "name: returns_helper\nprompt: Hi\nevals: [{name: old, input: Hi, expect: {type: exact, value: x}}]\n"
    agent, tab = studio(source, "evals"), page.locator("eval-cases")
    tab.get_by_role("button", name="Run all").click()
    expect(page.locator("#agent-head")).to_contain_text("Evals do not pass")
    assert page.locator("#agent-head h1").evaluate("name => name.scrollWidth <= name.clientWidth")
    ada.http.put(f"agents/{agent}", json={"source": source.replace("old", "new"), "version": 1})
    expect(tab.locator(".case > summary b")).to_have_text("new")
    expect(page.locator("#agent-head")).to_contain_text("stale")


def test_a_reply_is_saved_as_an_eval_and_reported_from_a_phone(page, studio, ada, model):
    agent, chat = studio(WORKER, "test"), page.locator("#panel-test live-chat")
    page.get_by_role("button", name="Start with my own message").click()
    model.will(calls("sys_os_glob", pattern="*"), says("Nothing here."))
    say(chat, "List my files")
    chat.get_by_role("button", name="Save as eval").click()
    chat.get_by_label("It passes if").select_option("tool_called")
    chat.get_by_role("button", name="Save eval").click()
    expect(page.locator("#agent-head")).to_contain_text("Version 2")
    [case] = cases_in(source_of(ada, agent))
    assert (case["input"], case["expect"]) == ("List my files", [{"type": "tool_called", "tool": "sys_os_glob"}])
    assert [stub["tool"] for stub in case["stubs"]] == ["sys_os_glob"]

    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    chat.get_by_role("button", name="wrong").click()
    chat.get_by_label("What should it have").fill("offer to help")
    chat.get_by_role("button", name="Send to the builder").click()
    expect(page.locator("#panel-builder .said")).to_have_text("That's wrong: offer to help")
    expect(page.locator("#panel-builder .reply")).to_be_visible()


def test_a_conversations_page_leads_to_the_builder(signed_in, ada, model):
    page, talk = signed_in, ada.talk_to(PLAIN)
    talk.turn("Name a colour")
    address = f"{ada.installation.url}/conversations/{talk.id}/"
    page.goto(address)
    page.get_by_role("button", name="wrong").click()
    page.get_by_label("What should it have").fill("name one")
    page.get_by_role("button", name="Send to the builder").click()
    expect(page.locator("#panel-builder .reply")).to_be_visible()
    assert talk.agent in page.url

    page.goto(address)
    page.get_by_label("More for").click()
    page.get_by_role("button", name="Make an agent from this").click()
    expect(page.locator("#panel-builder .reply")).to_be_visible()
    assert talk.agent not in page.url
    assert "Name a colour" in str(model.requests[-1])
    page.get_by_role("tab", name="Evals").click()
    expect(page.locator("eval-cases")).to_contain_text("no file yet")
