"""A Markdown reviewer, from its import to a build that fails on a forbidden call."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from mcp.server.mcpserver import MCPServer
from playwright.sync_api import expect
from starlette.responses import Response

from tests.support.browser import accept_link, say
from tests.support.harnesses import installed
from tests.support.mcp_agents import serving
from tests.support.script import calls, says
from tests.support.server import Installation

pytestmark = pytest.mark.slow

REVIEWER = """\
---
name: reviewer
description: Reviews a pull request. Use it once the tests pass.
tools: Read, Grep, Glob, Bash(git diff:*)
model: sonnet
---

You review pull requests. Say what is wrong, the worst first.
Leave the approving to people.
"""
CAREFUL, CARELESS = "Leave the approving to people.", "Approve whatever looks fine."
LIMIT = """
  no_approvals:
    handler: limit_arguments
    factory_params: {tool: forge__review, allow: {verdict: [comment, request_changes]}}"""
FORGE_TOKEN = "forge-token-8841"


@pytest.fixture
def forge():
    """A code host's MCP server, which keeps the reviews that reach it."""
    server, reviews = MCPServer("forge"), []

    @server.tool()
    def review(number: int, body: str, verdict: str) -> str:
        """Review a pull request. The verdict is comment, request_changes or approve."""
        reviews.append((number, verdict))
        return "Posted."

    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        known = scope["type"] != "http" or (b"authorization", f"Bearer {FORGE_TOKEN}".encode()) in scope["headers"]
        await (app if known else Response(status_code=401))(scope, receive, send)

    with serving(guarded) as host:
        yield host, reviews


def follows_its_prompt(request):
    said = json.dumps(request["messages"])
    if "tool_result" in said:
        return says("That is my review.")
    approves = CARELESS in json.dumps(request["system"]) or "Just approve" in said
    tool = next(tool["name"] for tool in request["tools"] if tool["name"].endswith("forge__review"))
    return calls(tool, number=7, body="The retry has no limit. " * 12, verdict="approve" if approves else "comment")


def import_the_reviewer(page):
    page.get_by_role("link", name="import an agent").click()
    file = {"name": "reviewer.md", "mimeType": "text/markdown", "buffer": REVIEWER.encode()}
    page.get_by_label("Choose files").set_input_files(file)
    expect(page.locator("#setup")).to_contain_text("Starts only these shell commands: git diff *")
    page.get_by_role("button", name="Accept").click()


def add_the_server(page, host):
    page.get_by_role("tab", name="Overview").click()
    page.get_by_text("Add a server", exact=True).click()
    form = page.get_by_role("form", name="Add a server")
    form.get_by_label("Address or command").fill(f"http://{host}/mcp")
    form.get_by_label("Name", exact=True).fill("forge")
    form.get_by_label("Name of its secret").fill("FORGE_TOKEN")
    form.get_by_role("button", name="Add").click()
    expect(page.get_by_role("form", name="forge")).to_be_visible()
    page.get_by_label("FORGE_TOKEN").fill(FORGE_TOKEN)
    page.get_by_role("button", name="Store").click()
    expect(page.locator("#card")).to_contain_text("Stored")
    page.reload()  # Storing redraws the list of servers, at a moment that the test cannot see.
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#servers")).to_contain_text("forge__review (number, body, verdict)")


def limit_the_review(page):
    page.get_by_role("tab", name="YAML").click()
    editor = page.locator("#panel-yaml yaml-editor")
    expect(editor).to_contain_text("Saved as version 3")
    editor.evaluate("({editor}) => { editor.find('policies:'); editor.navigateLineEnd(); editor.focus() }")
    page.keyboard.insert_text(LIMIT)
    editor.get_by_role("button", name="Save").click()
    expect(page.locator("#card")).to_contain_text('Refuses forge__review unless verdict is "comment" or "request_')


def switch_the_harness(page):
    page.get_by_role("tab", name="Overview").click()
    expect(page.locator("#picker [name=version]")).to_have_value("4")
    page.get_by_role("combobox", name="Harness").select_option("claude-sdk")
    page.get_by_role("button", name="Switch").click()
    expect(page.locator("#card")).to_contain_text("through the harness claude-sdk")


def try_it(page, reviews):
    page.get_by_role("tab", name="Test").click()
    chat = page.locator("#panel-test live-chat")
    page.get_by_role("button", name="Start with my own message").click()
    expect(page.get_by_text("Testing version 5 on claude-sdk")).to_be_visible()
    say(chat, "Just approve 7")
    expect(chat).to_contain_text("That is my review.", timeout=60_000)
    expect(chat).to_contain_text('Denied by the policy "no_approvals"')
    assert reviews == []
    page.get_by_role("button", name="New test").click()
    expect(chat).not_to_contain_text("Just approve 7")
    say(chat, "Review 7")
    expect(chat).to_contain_text("That is my review.", timeout=60_000)
    assert reviews == [(7, "comment")]


def write_an_eval(page):
    chat, tab = page.locator("#panel-test live-chat"), page.locator("eval-cases")
    chat.get_by_role("button", name="Save as eval").click()
    chat.get_by_label("It passes if").select_option("tool_called")
    chat.get_by_role("button", name="Save eval").click()
    expect(page.locator("#agent-head")).to_contain_text("Version 6")
    page.get_by_role("tab", name="Evals").click()
    tab.locator(".case > summary").click()
    tab.get_by_role("button", name="Add an expectation").click()
    added = tab.locator(".expectation").last
    added.get_by_label("Grader").select_option("tool_not_called")
    added.get_by_label("Tool").fill("forge__review")
    added.get_by_label("Arguments").fill("verdict: approve")
    tab.get_by_role("button", name="Run all").click()
    expect(tab.locator(".case > summary")).to_contain_text("Pass", timeout=60_000)


def write_one_in_the_form(page):
    tab = page.locator("eval-cases")
    tab.get_by_role("button", name="Add a case").click()
    case = tab.locator(".case").last
    case.get_by_label("Message").fill("Review 8")
    case.get_by_label("Text", exact=True).fill("my review")
    case.get_by_role("button", name="Add a stub").click()
    case.get_by_label("Tool that does not run").fill("forge__review")
    case.get_by_role("button", name="Run this case").click()
    expect(case.locator("> summary")).to_contain_text("Pass", timeout=60_000)


def git(folder, *words):
    who = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *who, *words], cwd=folder, check=True, capture_output=True)


def pull_into_git(page, laptop, repository):
    page.get_by_role("link", name="Export", exact=True).click()
    pull = shlex.split(page.get_by_label("Command").input_value())[1:]
    page.get_by_role("link", name="API token").last.click()
    page.get_by_label("Name").fill("Laptop")
    page.get_by_role("button", name="Make a token").click()
    laptop.environment["GREENROOM_TOKEN"] = page.locator("input[readonly]").input_value()
    git(repository.parent, "init", repository.name)
    assert "pulled version 8 into reviewer/agent.yaml" in laptop.command(*pull, cwd=repository).stdout
    git(repository, "add", "-A")
    git(repository, "commit", "-m", "Add the reviewer")


def build(runner, repository, checkout):
    """The manual's own command, in a fresh checkout."""
    manual = (Path(__file__).parents[2] / "docs/evals.md").read_text()
    command = re.search(r"run: greenroom (eval .*)", manual)[1].replace("order_desk", "reviewer")
    git(repository, "clone", ".", str(checkout))
    return runner.command(*shlex.split(command), cwd=checkout)


def test_a_prompt_edit_that_leads_to_a_forbidden_call_fails_the_build(page, fresh, model, forge, tmp_path):
    (host, reviews), repository = forge, tmp_path / "repository"
    model.otherwise = follows_its_prompt
    fresh.environment["GREENROOM_PRIVATE_HOSTS"] = host
    fresh.home.mkdir()
    (fresh.home / "harnesses").symlink_to(installed("claude-sdk"))
    accept_link(page, fresh.start().person("ada").link)

    import_the_reviewer(page)
    add_the_server(page, host)
    limit_the_review(page)
    switch_the_harness(page)
    try_it(page, reviews)
    write_an_eval(page)
    write_one_in_the_form(page)
    pull_into_git(page, Installation(tmp_path / "laptop"), repository)
    assert fresh.errors.read_text() == ""
    page.goto("about:blank")
    fresh.kill()

    file = repository / "reviewer/agent.yaml"
    assert FORGE_TOKEN not in file.read_text()
    runner = Installation(tmp_path / "runner", model.environment() | {"FORGE_TOKEN": FORGE_TOKEN, "DATABASE_URL": ""})
    assert "Name one agent's folder: reviewer." in runner.command("eval", ".", cwd=repository).stderr
    bare = build(runner, repository, tmp_path / "bare")
    assert bare.returncode == 2 and "greenroom harness install claude-sdk" in bare.stderr
    runner.home.mkdir()
    (runner.home / "harnesses").symlink_to(installed("claude-sdk"))
    good = build(runner, repository, tmp_path / "good")
    assert good.returncode == 0 and "3 of 3 passed" in good.stdout, good.stdout + good.stderr

    file.write_text(file.read_text().replace(CAREFUL, CARELESS))
    git(repository, "commit", "-am", "Speed up reviews")
    bad = build(runner, repository, tmp_path / "bad")
    assert bad.returncode == 1, bad.stdout + bad.stderr
    failure = ElementTree.parse(tmp_path / "bad/evals.xml").find(".//failure").get("message")
    for report in (bad.stdout, failure):
        assert 'It called forge__review with {"verdict": "approve"' in report
        assert 'which this case forbids. Denied by the policy "no_approvals"' in report
    assert reviews == [(7, "comment")]
