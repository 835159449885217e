import pytest
from playwright.sync_api import expect

from tests.support.workflows import GATED, by_prompt

pytestmark = pytest.mark.slow


def test_a_review_is_answered_in_the_conversation_and_in_the_inbox(signed_in, ada, model):
    model.otherwise, page, chat = by_prompt(), signed_in, ada.talk_to(GATED)
    for place, words in ((f"conversations/{chat.id}/", "More owls"), ("inbox/", "Fewer bats")):
        chat.send()
        chat.wait_for("approval_requested")
        page.goto(f"{ada.installation.url}/{place}")
        gate = page.get_by_role("group", name="Approval").filter(has_text="Good?")
        expect(gate).to_contain_text("From a.")
        gate.get_by_label("Comments").fill(words)
        gate.get_by_role("button", name="Approve").click()
        assert chat.finish()[-1]["status"] == "done" and words in model.sent()
    page.goto(f"{ada.installation.url}/conversations/{chat.id}/")
    expect(page.locator("summary", has_text="Step 3 of 3").last).to_contain_text("Done")
