"""The manual's examples, run as they are printed. Those that need an outside service are only validated."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import PLAIN
from tests.support.manual import ROOT, example
from tests.support.schedules import Scheduled
from tests.support.script import calls, says, shell
from tests.support.server import Installation, of_kind, reply

pytestmark = pytest.mark.slow


def agent(page, name):
    return example(page, "yaml", f"name: {name}\n")


def run(command, installation, folder, person=None):
    environment = installation.environment | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    if person:
        token = person.headers["Authorization"].removeprefix("Bearer ")
        environment |= {"GREENROOM_URL": installation.url, "GREENROOM_TOKEN": token}
    done = subprocess.run(command, env=environment, cwd=folder, input="", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bash(script, *where):
    return run(["bash", "-ec", script], *where)


@pytest.mark.parametrize(
    ("page", "name", "call", "result"),
    [
        ("README", "reporter", shell("echo 17 > reports/a && cat reports/a"), "17"),
        ("tools", "shop", calls("price_of", item="tea", count=2), "500"),
        ("tools", "analyst", calls("execute_python", code="print(6 * 7, file=open('out/a', 'w')); print(42)"), "42"),
        ("tools", "support", calls("read_skill_file", skill_name="refunds", path="letter.txt"), "We are sorry."),
        ("mcp", "counter", calls("words__count", text="one two three"), "3"),
        ("documents", "shop_help", calls("search_knowledge", query="refund"), "17 days"),
    ],
)
def test_an_agents_tool_works(ada, model, page, name, call, result):
    model.will(call, says("Done."))
    [given] = of_kind("tool_result", ada.talk_to(agent(page, name)).turn())
    assert result in given["output"] and not given["is_error"]


@pytest.mark.parametrize(
    ("page", "name", "passes", "asks"),
    [
        ("policies", "careful_coder", calls("sys_os_glob", pattern="*"), shell("ls")),
        ("policies", "reader", calls("sys_os_read", path="."), shell("ls")),
        ("policies", "careful", shell("true"), shell("echo " + "a" * 200)),
        ("policies", "no_lock_files", shell("true"), calls("sys_os_write", path="a.lock", content="")),
    ],
)
def test_a_policy_asks_where_the_text_says(ada, model, page, name, passes, asks):
    model.will(passes, asks)
    chat = ada.talk_to(agent(page, name))
    chat.send()
    [question] = chat.wait_for("approval_requested")
    assert question["arguments"] == json.loads(asks.calls[0][1])
    assert [result["refused"] for result in of_kind("tool_result", chat.events())] == [False]
    chat.post("cancel")
    chat.finish()


def test_only_the_listed_commands_run(ada, model):
    model.will(shell("git log -1"), shell("git push"), says("Done."))
    results = of_kind("tool_result", ada.talk_to(agent("policies", "change_reader")).turn())
    assert [result["refused"] for result in results] == [False, True]


def test_the_workflow_waits_at_its_gate(ada, model):
    model.will(says("Quinces are yellow."), says("A briefing."))
    chat = ada.talk_to(agent("sub-agents", "briefing"))
    chat.send("Quinces")
    [question] = chat.wait_for("approval_requested")
    assert len(model.requests) == 1
    chat.post(f"approvals/{question['id']}", allow=True)
    assert reply(chat.finish()) == "A briefing." and "Quinces are yellow." in json.dumps(model.requests[1])


def test_the_readmes_agent_runs_without_a_server(fresh, tmp_path):
    (tmp_path / "reporter.yaml").write_text(agent("README", "reporter"))
    script = example("README", "sh", "reporter.yaml").replace(".venv/bin/", "")
    assert bash(script, fresh, tmp_path).strip() == "Hello there."


def test_the_commands_first_example(fresh, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert "Hello there." in bash(example("api", "sh", "greenroom validate"), fresh, tmp_path)


def test_the_evals_pass(fresh, model, tmp_path):
    def answer(request):
        last = json.dumps(request["messages"][-1])
        if not request.get("tools"):
            return says("YES")
        if "Where is order" in last:
            return calls("find_order", number=7731)
        return says("It left on Monday." if "Shipped on Monday" in last else "Order 7731.")

    model.otherwise = answer
    (tmp_path / "order_desk.yaml").write_text(agent("evals", "order_desk"))
    report = json.loads(bash(f"{example('evals', 'sh', 'order_desk.yaml').strip()} --json", fresh, tmp_path))
    assert [case["status"] for case in report["cases"]] == ["pass", "pass"]


def test_a_markdown_agent_runs_and_converts(fresh, tmp_path):
    (tmp_path / "reviewer.md").write_text(example("formats", "markdown", "name: reviewer"))
    assert "Hello there." in bash(example("import-and-export", "sh", "greenroom convert"), fresh, tmp_path)
    assert "limit_commands" in (tmp_path / "reviewer.yaml").read_text()


def test_pull_and_push(server, tmp_path):
    person = server.person("puller")
    made = person.agent(PLAIN)
    repository = "git init -q && git config user.name a && git config user.email a@example.com\n"
    script = repository + example("import-and-export", "sh", "greenroom pull") + "git ls-files"
    assert ".greenroom.json" in bash(script, server, tmp_path, person).splitlines()
    assert person.http.get(f"agents/{made}").json()["published"] == 1


def test_the_walk_through_the_api(server, ada, tmp_path):
    events = json.loads(bash(example("api", "sh", "curl"), server, tmp_path, ada).splitlines()[-1].removeprefix("{}"))
    assert reply(events["events"]) == "Hello there."


def test_an_openai_client(server, tmp_path):
    person = server.person("caller")
    person.agent("name: support\nprompt: Help.\n")
    code = example("calling", "python", "OpenAI").replace("http://127.0.0.1:8000", server.url)
    assert run([sys.executable, "-c", code], server, tmp_path, person) == "Hello there.\n"


def test_a_signed_webhook(server, ada, model):
    hook = Scheduled(ada, webhook=True)
    exec(example("schedules", "python", "Webhook"), {"SECRET": hook.made["secret"], "ADDRESS": hook.made["url"]})
    assert [each["status"] for each in hook.ended()] == ["done"] and "order" in model.sent()


def test_backup_and_restore(fresh, tmp_path):
    fresh.command("user", "add", "grace")
    backup, restore = example("operating", "sh", "monday.tar.gz").splitlines()
    other = Installation(tmp_path / "other")
    bash(backup, fresh, tmp_path)
    bash(restore, other, tmp_path)
    assert other.command("user", "token", "grace").returncode == 0
