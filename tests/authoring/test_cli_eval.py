import json
import os
import signal
import subprocess
from unittest import mock
from xml.etree import ElementTree

import psutil
import pytest

from authoring.cli import main
from authoring.cli.eval import select
from authoring.cli.exits import SetupError
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN, WORKER
from tests.support.evals import case, expect, last_said, with_evals
from tests.support.script import fails, says, shell
from tests.support.server import until

HELLO = expect("contains", "Hello")
ODD = "]]> <b a='&'> \x00\x1b[2J \ufffe \U0001f351"
TAGGED = case(HELLO, name="first", tags=["a"]), case(HELLO, name="second", tags=["a", "b"]), case(HELLO, name="third")


@pytest.fixture
def evaluate(fresh, tmp_path, monkeypatch, capsys):
    """The command in this process, which saves importing the SDK for each run."""
    monkeypatch.chdir(tmp_path)

    def evaluate(source, *options):
        (tmp_path / "a.yaml").write_text(source)
        monkeypatch.setattr("sys.argv", ["greenroom", "eval", "a.yaml", *options])
        with mock.patch.dict(os.environ, fresh.environment, clear=True), mock.patch.object(main, "gc"):
            try:
                status = main.main()
            except SystemExit as refusal:
                status = refusal.code
        return subprocess.CompletedProcess(options, status, *capsys.readouterr())

    return evaluate


def statuses(done):
    return {each["name"]: each["status"] for each in json.loads(done.stdout)["cases"]}


def test_the_five_statuses_stay_apart_in_every_report(evaluate, model, tmp_path):
    model.otherwise = lambda request: {"Odd": says(ODD), "Key": fails(401)}.get(last_said(request), says("Hello"))
    source = with_evals(
        case(HELLO, name="good"),
        case(HELLO, name="<bad & odd>", input="Odd"),
        case(expect("not_contains", "refund"), name="broken", input="Key"),
        case(HELLO, name="off", disabled=True),
        case(name="manual", input="Odd"),
    )
    done = evaluate(source, "--json", "--junit", "reports/evals.xml")
    assert (done.returncode, list(statuses(done).values())) == (1, ["pass", "fail", "error", "skipped", "ungraded"])
    report = json.loads(done.stdout)
    assert (report["cost_usd"], report["cases"][4]["reply"]) == (model.bill / 1e9, ODD) and "[5/5]" in done.stderr
    assert report["model"] == f"claude-sonnet-4-6 at 127.0.0.1:{model.server_port}"
    suite = ElementTree.parse(tmp_path / "reports/evals.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "2"]
    assert [(each.get("name"), each[0].tag) for each in suite.iter("testcase")] == [
        *[("good", "system-out"), ("<bad & odd>", "failure"), ("broken", "error")],
        *[("off", "skipped"), ("manual", "skipped")],
    ]
    text = evaluate(source).stdout
    assert "1 passed, 1 failed, 1 with an error, 1 skipped, 1 ungraded, in " in text and " s for $0.00" in text
    assert "rejected the API key" in text and "> ]]> <b a='&'> \\x00\\x1b[2J" in text and "\x1b" not in text


def test_an_error_alone_fails_and_ungraded_alone_does_not(evaluate, fresh, model):
    assert evaluate(with_evals(case()), "--model", "claude-haiku-4-5").returncode == 0
    assert model.requests[0]["model"] == "claude-haiku-4-5"
    fresh.environment["ANTHROPIC_API_KEY"] = "wrong"
    done = evaluate(with_evals(case(expect("not_contains", "refund"))), "--json")
    assert (done.returncode, statuses(done)) == (1, {"it": "error"})


def test_a_case_passes_only_if_every_repeat_does(evaluate, model):
    model.will(says("Hello"), says("Bye"))
    done = evaluate(with_evals(*TAGGED), "--tag", "a", "--repeat", "3", "--parallel", "1")
    first, reason, second = done.stdout.splitlines()[:3]
    assert (done.returncode, len(model.requests)) == (1, 6) and "3 repeats: 83%" in done.stdout and '"Bye"' in reason
    assert first.startswith("FAIL") and first.endswith("2 of 3 passed") and second.startswith("PASS")


def test_cases_are_selected_by_name_and_by_tag():
    def chosen(names=(), tags=()):
        return [each.name for each in select(read_agent(with_evals(*TAGGED)).spec, names, tags)]

    assert chosen(["third", "first", "first"]) == ["first", "third"]
    assert (chosen(tags=["a", "b"]), chosen(["first", "second"], ["b"])) == (["first", "second"], ["second"])
    with pytest.raises(SetupError, match="nothing ran"):
        chosen(["third"], ["a"])


@pytest.mark.parametrize(
    ("source", "options", "status", "message"),
    [
        (with_evals(case(expect("contians", "a"))), [], 1, 'Did you mean "contains"'),
        (PLAIN, [], 2, "has no evals"),
        (with_evals(*TAGGED), ["--case", "first", "--case", "secnod"], 2, 'Did you mean "second"'),
        (with_evals(*TAGGED), ["--tag", "c"], 2, "nothing ran"),
        (with_evals(case(HELLO, disabled=True)), [], 2, "nothing ran"),
        (with_evals(*TAGGED), ["--repeat", "0"], 2, "from 1 to"),
        (with_evals(*TAGGED), ["-w", "absent"], 2, "not a folder"),
        (with_evals(*TAGGED), ["--junit", "."], 2, "Cannot write"),
        (with_evals(*TAGGED), ["--model", "gpt-4o"], 2, "not set up"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_when_nothing_can_run_it_says_why_and_pays_nothing(evaluate, model, source, options, status, message):
    done = evaluate(source, *options)
    assert (done.returncode, model.requests) == (status, []) and message in done.stderr


def test_a_judge_that_cannot_be_called_stops_the_run_before_it_begins(evaluate, fresh, model):
    fresh.environment["GREENROOM_MODEL"] = "openai/gpt-4o"
    done = evaluate(with_evals(*TAGGED, case(expect("llm", criteria="It greets."))), "--model", "claude-haiku-4-5")
    assert (done.returncode, model.requests) == (2, []) and "judged by the installation's model" in done.stderr


def test_the_card_names_the_tools_that_go_live(evaluate, model):
    source = with_evals(case(HELLO, live_tools=["sys_os_shell"]), base=WORKER + "    allow_network: true\n")
    done = evaluate(source)
    assert (done.returncode, model.requests) == (2, []) and "Its evals really run: sys_os_shell" in done.stderr
    assert evaluate(source, "--trust").returncode == 0


def test_where_each_cases_workspace_comes_from(evaluate, model, tmp_path):
    for name in ("given/a", "given/inner/b", "beside/c"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    model.otherwise = lambda request: (
        says(request["messages"][-1]["content"][0]["content"]) if request["messages"][1:] else shell("echo *; rm -rf *")
    )
    folders = (case(name=folder, working_dir=folder) for folder in ("inner", "beside", "inline"))
    source = with_evals(case(), *folders, base=WORKER + "files: {inline/d: ''}\n")

    def listings(*options):
        return [each["reply"].strip() for each in json.loads(evaluate(source, "--json", *options).stdout)["cases"]]

    assert listings("-w", "given") == ["a inner", "b", "c", "d"]
    assert listings() == ["*", "", "c", "d"]
    assert all((tmp_path / name).exists() for name in ("given/a", "given/inner/b", "beside/c"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_reports_what_has_ended_and_leaves_no_process(fresh, model, tmp_path, stop):
    model.otherwise = lambda request: shell("touch begun; sleep 600") if last_said(request) == "Wait" else says("Hello")
    cases = case(HELLO), case(HELLO, name="slow", input="Wait"), case(HELLO, name="later")
    (tmp_path / "a.yaml").write_text(with_evals(*cases, base=WORKER))
    command = [fresh.program, "eval", "a.yaml", "--json", "--parallel", "1", "--junit", "out.xml"]
    with subprocess.Popen(command, env=fresh.environment, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        until(lambda: list(fresh.home.glob("tmp/*/workspace/begun")))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        report = json.load(process.stdout)
    assert (process.returncode, [each["status"] for each in report["cases"]]) == (130, ["pass", "error", "error"])
    assert children and not any(child.is_running() for child in children) and not list(fresh.home.glob("tmp/*"))
    assert ElementTree.parse(tmp_path / "out.xml").getroot().get("errors") == "2"


def test_an_agent_of_the_installation_is_found_by_its_name(server, ada):
    ada.agent(with_evals(case(HELLO), base="name: evaluated_by_name\nprompt: Greet.\n"))
    done = server.command("eval", "evaluated_by_name", "--json")
    assert (done.returncode, statuses(done)) == (0, {"it": "pass"})


def test_validate_lists_the_cases_also_of_a_file_with_errors(fresh, tmp_path):
    (tmp_path / "a.yaml").write_text(with_evals(*TAGGED))
    (tmp_path / "b.yaml").write_text(with_evals({"name": 7}, "text", {}))
    (tmp_path / "c.yaml").write_text(PLAIN + "evals: none\n")
    lines = fresh.command("validate", "--json", "a.yaml", "b.yaml", "c.yaml").stdout.splitlines()
    assert [json.loads(line)["evals"] for line in lines] == [["first", "second", "third"], ["7"], []]
