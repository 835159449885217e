"""Each way of installing gives a working app outside the checkout. With the wheel, an admin does a whole first day."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from runtime.money import dollars
from tests.support.agents import WORKER
from tests.support.browser import accept_link, describe, sign_up
from tests.support.script import Step, calls, says, shell
from tests.support.scripted_model import KEY
from tests.support.server import Installation, Person, of_kind
from tests.support.waiting import until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def install(venv, target):
    run(venv / "pip", "uninstall", "-qy", "greenroom")
    run(venv / "pip", "install", "-q", "-c", ROOT / "constraints.txt", target)
    return str(venv / "greenroom")


@pytest.fixture
def from_the_wheel(venv, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    app = Installation(tmp_path / "home", program=install(venv, wheel))
    shared = venv.parent / "share/greenroom"
    for name in ("constraints.txt", "deploy/systemd/greenroom.service", "deploy/nginx.conf", "docs/deployment.md"):
        assert (shared / name).read_text() == (ROOT / name).read_text()
    yield app
    app.kill()


@pytest.mark.parametrize("target", [ROOT, f"git+file://{ROOT}"], ids=["folder", "git"])
def test_an_installed_greenroom_works(target, venv, tmp_path, model):
    with Installation(tmp_path / "home", model.environment(), install(venv, target)) as server, httpx2.Client() as web:
        person = server.person("ada")
        model.will(calls("write_agent", yaml=WORKER), says("Made it."), shell("echo hi"))
        building = person.open(build=None)
        building.turn()
        assert of_kind("tool_result", person.open(agent=building.agent).turn())[0]["output"] == "hi\n"
        sign_up(web, person.link)
        page = web.get(f"{server.url}/agents/{building.agent}/").text
        assets = [*re.findall(r'(?:src|href)="(/static/[^"]+)"', page), "/static/django_ace/ace/ace.js"]
        assert "Made it." in page and {web.get(server.url + asset).status_code for asset in assets} == {200}
        assert server.errors.read_text() == ""


def test_an_admins_first_day(from_the_wheel, page, model, tmp_path):
    app = from_the_wheel
    page.on("dialog", lambda dialog: dialog.accept())
    set_up(app, page, model)
    links = invite_a_team(page)
    set_budgets(page)
    set_a_policy(page)
    ana, ben = (join(app, name, link) for name, link in links.items())
    work = the_policy_holds(ana, page, model)
    runaway = the_budget_holds_a_runaway(ben, model)
    find_who_spent_what(app, page, model)
    stop_the_runaway(app, runaway, page, model)
    back_up_and_restore(app, work, page, model, tmp_path)
    assert app.errors.read_text() == ""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def visit(page, name):
    if not page.get_by_role("navigation", name="Settings").count():
        page.locator(".top summary").click()
        page.get_by_role("link", name="Administration").click()
    page.get_by_role("navigation", name="Settings").get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def set_up(app, page, model):
    assert re.fullmatch(r"greenroom \d\S+\n", app.command("--version").stdout)
    doctor = app.command("doctor")
    assert doctor.returncode == 0 and "todo  Model" in doctor.stdout
    accept_link(page, app.start().first_link(), "root")
    page.get_by_text("Paste an API key").click()
    form = page.locator("form", has=page.get_by_label("API key"))
    form.get_by_label("Model", exact=True).fill("claude-sonnet-4-6")
    for folded in form.locator("summary").all():
        folded.click()
    form.get_by_label("Address", exact=True).fill(model.url)
    form.get_by_label("API key").fill("a-wrong-key")
    press(form, "Test and save")
    expect(form.get_by_role("alert")).to_contain_text("key")
    form.get_by_label("API key").fill(KEY)
    press(form, "Test and save")
    page.get_by_label("Describe the agent you want").wait_for()
    model.will(calls("write_agent", yaml=WORKER), says("Made it."))
    describe(page, "An agent that works on files")
    expect(page.locator("live-chat").first).to_contain_text("Made it.")
    page.get_by_role("tab", name="YAML").click()
    expect(page.locator(".ace_content")).to_contain_text("write_paths")


def invite_a_team(page):
    visit(page, "People")
    page.get_by_role("link", name="New team").click()
    page.get_by_label("New team").fill("Support")
    press(page, "Make a team")
    page.get_by_label("Who it is for").fill("ana, ben")
    press(page, "Make links")
    links = {name: page.get_by_label(name, exact=True).input_value() for name in ("ana", "ben")}
    page.get_by_role("link", name="Done").click()
    return links


def set_budgets(page):
    visit(page, "Budgets")
    team, newcomers = (page.get_by_role("form", name=f"Limits of {name}") for name in ("Support", "Each new person"))
    newcomers.get_by_label("a day").fill("0.10")
    team.get_by_label("a month").fill("lots")
    press(team, "Save")
    expect(team).to_contain_text("Nothing was saved")
    team.get_by_label("a month").fill("$200")
    press(team, "Save")
    expect(team).to_contain_text("Saved: $200.00 a month.")
    press(newcomers, "Save")
    expect(newcomers).to_contain_text("Saved: $0.10 a day.")


def set_a_policy(page):
    visit(page, "Policies")
    page.get_by_role("link", name="Stop dangerous commands").click()
    press(page, "Put it in force")
    expect(page.get_by_role("region", name="In force").get_by_role("button", name="Remove")).to_be_visible()


def join(app, name, link):
    with httpx2.Client() as web:
        assert sign_up(web, link, name).status_code == 302 and httpx2.get(link).status_code == 410
    return Person(app, app.command("user", "token", name).stdout.strip(), None)


def the_policy_holds(ana, page, model):
    work = ana.talk_to(WORKER.replace("plain", "notes"))
    model.will(shell("echo kept > notes"), shell("touch forced; git push --force"), says("Done."))
    assert work.turn()[-1]["status"] == "done"
    assert [each.name for each in work.workspace.iterdir()] == ["notes"]
    visit(page, "Audit log")
    expect(page.locator("main")).to_contain_text("denied")
    return work


def the_budget_holds_a_runaway(ben, model):
    runaway = ben.talk_to(WORKER.replace("plain", "crawler"))
    model.otherwise = lambda request: Step(calls=shell("true").calls, input_tokens=len(json.dumps(request)) // 2)
    runaway.send()
    assert runaway.finish(60)[-1]["status"] == "over_budget"
    assert 0.05 < ben.http.get("me").json()["spent_today_usd"] <= 0.10
    return runaway


def find_who_spent_what(app, page, model):
    visit(page, "Budgets")
    page.get_by_role("link", name="See who spent what").click()
    expect(page.locator(".sum")).to_have_text(dollars(model.bill))
    dearest = page.get_by_role("table", name="By person").get_by_role("link").first
    expect(dearest).to_have_text("ben")
    dearest.click()
    expect(page.get_by_role("table", name="By agent").get_by_role("rowheader")).to_have_text(["crawler"])
    assert app.query("select sum(cost) from budgets_charge") == [(model.bill,)]


def stop_the_runaway(app, runaway, page, model):
    assert app.command("user", "budget", "ben", "50").returncode == 0
    model.will(shell("touch begun; sleep 600"))
    runaway.send()
    until((runaway.workspace / "begun").exists)
    visit(page, "Activity")
    press(page, "Stop for everyone: crawler")
    expect(page.get_by_role("region", name="Now")).to_contain_text("Nothing is working")
    assert runaway.finish()[-1]["status"] == "cancelled"
    asked = len(model.requests)
    assert "An admin has stopped this agent" in runaway.turn()[-1]["reason"] and len(model.requests) == asked


def back_up_and_restore(app, work, page, model, folder):
    backup = app.command("backup", folder).stdout.strip()
    assert work.person.http.delete(f"conversations/{work.id}").is_success and not work.workspace.exists()
    assert "Stop it first" in app.command("restore", backup).stderr
    page.goto("about:blank")
    app.kill()
    assert "Add --replace" in app.command("restore", backup).stderr
    assert app.command("restore", backup, "--replace").returncode == 0
    page.goto(app.start().url)
    visit(page, "Activity")
    expect(page.get_by_role("button", name="Lift the stop: crawler")).to_be_visible()
    visit(page, "Usage")
    expect(page.locator(".sum")).to_have_text(dollars(model.bill))
    model.will(shell("cat notes"), shell("git push --force"), says("Done."))
    read, pushed = of_kind("tool_result", work.turn())
    assert read["output"] == "kept\n" and pushed["refused"]
