"""Real installs, from the registries."""

import subprocess

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from runtime.harnesses.vendors import VENDORS
from tests.support.agents import WORKER
from tests.support.browser import accept_link, launch, sign_up, submit
from tests.support.script import says, shell
from tests.support.server import reply, until

pytestmark = pytest.mark.slow


def test_an_admin_installs_pi_with_a_node_that_runs_wherever_it_is_moved(fresh, tmp_path):
    with fresh, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        accept_link(page, fresh.person("grace", "--admin").link)
        page.goto(f"{fresh.url}/harnesses/")
        row = page.get_by_role("listitem").filter(has=page.get_by_text("pi", exact=True))
        row.get_by_role("button", name="Install: Pi").click()
        expect(row.get_by_role("progressbar")).to_be_visible()
        expect(row.get_by_role("button", name="Remove")).to_be_visible(timeout=600_000)
    moved = VENDORS["pi"].folder_in(fresh.home / "harnesses").rename(tmp_path / "moved")
    command = [moved / "node/bin/node", moved / "node_modules/.bin/pi", "--offline", "--version"]
    offline = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    done = subprocess.run([*offline, *command], env={"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert VENDORS["pi"].version in done.stdout, done.stderr


def test_opencode_keeps_one_program_and_no_node(fresh):
    done = fresh.command("harness", "install", "opencode", timeout=900)
    assert done.returncode == 0 and "Getting Node" in done.stderr, done.stderr
    folder = VENDORS["opencode"].folder_in(fresh.home / "harnesses")
    assert len(list(folder.glob("node_modules/opencode-linux-*/bin/opencode"))) == 1 and not (folder / "node").exists()
    assert f"opencode {VENDORS['opencode'].version}" in fresh.command("doctor").stdout


def test_a_running_server_sees_an_install_and_removing_it_stops_the_turn(fresh, model):
    with fresh, httpx2.Client(base_url=fresh.url, timeout=60) as admin:
        sign_up(admin, fresh.first_link(), "grace")
        conversation = fresh.person("bea").talk_to(f"{WORKER}executor:\n  harness: claude-sdk\n")
        assert "install" in conversation.turn()[-1]["reason"] and not model.requests
        assert fresh.command("harness", "install", "claude-code", timeout=900).returncode == 0
        model.will(says("Here."), shell("touch begun; sleep 300"))
        assert reply(conversation.turn()) == "Here."
        conversation.send()
        until((conversation.workspace / "begun").exists)
        submit(admin, "/harnesses/remove/", "/healthz", name="claude-sdk")
        assert "took back a harness" in conversation.finish()[-1]["reason"]
