import pytest
from playwright.sync_api import expect

from tests.support.agents import PLAIN
from tests.support.attachments import drawing, images_in
from tests.support.browser import say

pytestmark = pytest.mark.slow

HAND_OVER = """(box, [how, name, text]) => {
  const data = new DataTransfer();
  data.items.add(new File([text], name));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  box.dispatchEvent(how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options));
}"""


def test_files_are_chosen_dropped_and_pasted_and_go_with_one_message(signed_in, ada, model):
    page = signed_in
    page.expected_complaints.append("422")
    page.goto(f"{ada.installation.url}/conversations/{ada.talk_to(PLAIN).id}/")
    chat, box, chips = page.locator("live-chat"), page.locator(".composer textarea"), page.locator(".composer li")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach files").click()
    chooser.value.set_files({"name": "chart.png", "mimeType": "image/png", "buffer": drawing((300, 200))})
    box.evaluate(HAND_OVER, ["drop", "<b>terms.txt", "Kettles: 17 days."])
    box.evaluate(HAND_OVER, ["paste", "wrong.txt", "Unwanted."])
    box.evaluate(HAND_OVER, ["drop", "empty.txt", ""])
    expect(chips.get_by_role("alert")).to_have_text("empty.txt is empty.")
    expect(page.locator(".composer [data-id]")).to_have_count(3)
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Remove wrong.txt").click()
    page.reload()
    expect(chips).to_have_count(2)

    # A message waits for an upload that is under way.
    held = []
    page.route("**/attachments/", lambda route: held.append(route))
    with page.expect_request("**/attachments/"):
        box.evaluate(HAND_OVER, ["paste", "late.txt", "Came late."])
    box.fill("What do these say?")
    box.press("Enter")
    expect(chips.get_by_role("progressbar")).to_be_visible()
    held[0].continue_()
    expect(chat.locator(".reply")).to_have_text("Hello there.")
    expect(chips).to_have_count(0)
    expect(chat.locator(".said").get_by_alt_text("chart.png")).to_have_js_property("naturalWidth", 300)
    assert len(images_in(model.requests)) == 1 and "Came late." in model.sent() and "Unwanted" not in model.sent()

    chat.get_by_role("button", name="Save as eval").click()
    expect(chat).to_contain_text("This reply rests on attached files")

    page.reload()
    say(chat, "Thanks")
    expect(chat.locator(".said").last.locator("li")).to_have_count(0)
    with page.expect_download() as download:
        chat.get_by_role("link", name="<b>terms.txt").click()
    assert download.value.path().read_text() == "Kettles: 17 days."
    chat.locator(".said").first.hover()
    chat.get_by_role("button", name="Fork from here").first.click()
    expect(chips).to_have_count(3)
