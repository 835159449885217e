import re

import pytest
from playwright.sync_api import expect

from tests.support.agents import PLAIN
from tests.support.script import says

pytestmark = pytest.mark.slow


def test_every_weekday_at_nine_without_cron(signed_in, ada, model):
    page = signed_in
    page.goto(f"{ada.installation.url}/agents/{ada.agent(PLAIN)}/schedule/")
    page.get_by_label("Message").fill("Write the report")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    times = page.get_by_role("list", name="The next three runs").get_by_role("listitem")
    expect(times).to_have_text([re.compile(r"(Mon|Tue|Wed|Thu|Fri) .*, 09:00 JST")] * 3)
    expect(page.get_by_label("Expression", exact=True)).to_be_hidden()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Every weekday at 09:00, Asia/Tokyo")).to_be_visible()

    model.will(says("Here is the report."))
    page.get_by_role("button", name="Run now").click()
    page.get_by_role("region", name="History").get_by_role("link", name="Open").click()
    expect(page.get_by_text("Here is the report.")).to_be_visible()
