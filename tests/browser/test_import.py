import pytest
from playwright.sync_api import expect

from tests.support.script import says

pytestmark = pytest.mark.slow

FOREIGN = """\
name: greeter
prompt: You greet people.
executor: {harness: codex, model: a-model-from-elsewhere}
suggestions: [{title: Wave, prompt: Wave at me}]
"""
DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "greeter.yaml"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_from_a_dropped_file_through_its_fixes_to_a_reply(signed_in, ada, model):
    page = signed_in
    page.goto(ada.installation.url)
    page.evaluate(DROP, FOREIGN)
    for fix in ("Run it on Greenroom's own loop", "Use this installation's model"):
        page.get_by_role("button", name=fix).click()
        expect(page.get_by_role("button", name=fix)).to_have_count(0)
    expect(page.locator(".heading .badge")).to_have_text("Valid")
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Start with my own message").click()
    model.will(says("Hello there."))
    chat = page.locator("#panel-test live-chat")
    chat.get_by_role("button", name="Wave").click()
    expect(chat.get_by_role("textbox")).to_have_value("Wave at me")
    chat.get_by_role("textbox").press("Enter")
    expect(chat).to_contain_text("Hello there.")
    expect(chat.get_by_role("button", name="Wave")).to_be_hidden()
