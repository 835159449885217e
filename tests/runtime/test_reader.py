import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from runtime.formats.disk import read_path
from runtime.spec import yaml_text
from runtime.spec.card import card_text
from runtime.spec.reader import read_agent
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy

SANDBOX = PLAIN + "os_env:\n  sandbox:\n"
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{last}'] * 9)}]\n"
    for last, name in zip("abcdefghijk", "bcdefghijkl", strict=True)
)
DEEP_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100))


@pytest.mark.parametrize(
    ("source", "line", "path", "says"),
    [
        (PLAIN + "polices: {}\n", 3, "polices", 'Did you mean "policies"?'),
        (PLAIN + "policies: {}\npolicies: {}\n", 4, "policies", "twice, here and on line 3"),
        (PLAIN + "tools: []\ntools: []\n", 4, "tools", "twice"),
        (PLAIN + "sandbox:\n  allow_network: false\n", 3, "sandbox", '"sandbox" under os_env'),
        (PLAIN + "executor:\n  budget: 5\n", 4, "executor.budget", '"policies" at the top level'),
        (PLAIN + "executor:\n  model:\n    budget: 5\n", 4, "executor.model", "must be text, not a map"),
        (SANDBOX + "    allow_netwrk: false\n", 5, "os_env.sandbox.allow_netwrk", '"allow_network"?'),
        (SANDBOX + '    allow_network: "false"\n', 5, "os_env.sandbox.allow_network", "true or false"),
        (SANDBOX + "    allow_network: no\n", 5, "os_env.sandbox.allow_network", "true or false"),
        (SANDBOX + "    write_paths: out\n", 5, "os_env.sandbox.write_paths", "must be a list"),
        (SANDBOX + "    write_paths:\n    - a\n    - 'b/*'\n", 7, "os_env.sandbox.write_paths[1]", "wildcard"),
        (PLAIN + "allowed_tools: [sys_os_shel]\n", 3, "allowed_tools[0]", 'Did you mean "sys_os_shell"?'),
        (WORKER + "allowed_tools:\n#  - sys_os_read\n", 6, "allowed_tools", "Write []"),
        (PLAIN + "tools: {b: {type: handoff, prompt: Hi, pass_history: false}}\n", 3, "tools.b.pass_history", "always"),
        (PLAIN + "executor: {harness: codx}\n", 3, "executor.harness", 'Did you mean "codex"?'),
        (PLAIN + "executor: codex\n", 3, "executor.model", "is a harness"),
        (with_policy("cost_budgt"), 8, "policies.limit.handler", 'Did you mean "cost_budget"?'),
        (with_policy("omnigent.policies.builtins.cost.cost_budgt"), 8, "policies.limit.handler", '"cost_budget"?'),
        (with_policy("cost_budget"), 9, "policies.limit.factory_params", "Give max_cost_usd"),
        (with_policy("cost_budget", max_cost_usd=".nan"), 9, "policies.limit.factory_params.max_cost_usd", "nan"),
        (with_policy("cost_budget", max_cost_usd=-1), 9, "policies.limit.factory_params.max_cost_usd", "0"),
        (with_policy("max_tool_calls_per_session", limt=3), 9, "policies.limit.factory_params.limt", '"limit"?'),
        (ASKING + "    on: [toolcall]\n", 9, "policies.ask.on[0]", 'Did you mean "tool_call"?'),
        ("name: My Agent\nprompt: Hi\n", 1, "name", '"my_agent"'),
        ("name: 12\nprompt: Hi\n", 1, "name", "Put it in quotes"),
        ("prompt: Hi\n", 1, "name", "missing"),
        ("name: a\n", 1, "prompt", "no prompt"),
        ("name: a\ninstructions: AGENTS.md\n", 2, "instructions", 'no file "AGENTS.md"'),
        ("", 1, "", "is empty"),
        ("- name: a\n", 1, "", "not a map"),
        (PLAIN + "os_env:\n\ttype: caller_process\n", 4, "", "tab"),
        (f"```yaml\n{PLAIN}```\n", 1, "", "Markdown"),
        ("name:\u00a0a\nprompt: Hi\n", 1, "", "no-break space"),
        ("name: a\nprompt: Rule: be kind\n", 2, "", "in quotes"),
        ('name: a\nprompt: "open\ndescription: b\n', 2, "", "quoted"),
        (PLAIN + "metadata: {KEY: ${VAR}}\n", 3, "", "${NAME} in quotes"),
        (PLAIN + "---\n" + PLAIN, 3, "", "second document"),
        (PLAIN + "description: a\x07\n", 3, "", "control character"),
        (PLAIN + "description: \ud800\n", 3, "", "half of a character"),
        (PLAIN + "metadata: !!python/object:os.system {}\n", 3, "metadata", "Tags are not read"),
        ("a: &a [*a]\n", 1, "a[0]", "no earlier anchor"),
        pytest.param(BOMB, 5, "", "aliases expanded", id="alias bomb"),
        pytest.param(DEEP_ALIASES, 40, "", "levels deep", id="deep aliases"),
        pytest.param("[" * 500_000, 1, "", "nest", id="deep"),
        pytest.param("#" * 1_000_001, 1, "", "larger than", id="large"),
    ],
)
def test_a_mistake_is_an_error_with_its_line_and_a_remedy(source, line, path, says):
    reading = read_agent(source)
    (problem,) = reading.problems
    assert (reading.spec, problem.severity, problem.line, problem.path) == (None, "error", line, path)
    assert says in problem.message


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        (PLAIN + "executor: {harness: goose}\n", "needs"),
        (PLAIN + "executor: {harness: codex, model: local}\n", "needs"),
        (PLAIN + "executor: {harness: codex-native}\n", "warning"),
        (with_policy("acme.policies.no_fridays"), "needs"),
        (SANDBOX + "    egress_rules: ['GET example.com/**']\n", "needs"),
        (SANDBOX + "    type: darwin_seatbelt\n", "needs"),
        (SANDBOX + "    type: none\n", "warning"),
        (SANDBOX + "    read_paths: [docs]\n", "warning"),
        (PLAIN + "allowed_tools: [sys_os_read]\n", "warning"),
        (PLAIN + "tools: {b: {type: handoff, prompt: Hi, max_sessions: 2}}\n", "warning"),
        (with_policy("cost_budget", PLAIN + "executor: gpt-4o\n", max_cost_usd=1, expensive_models="[gtp]"), "warning"),
        (PLAIN + "instructions: Be long.\n", "warning"),
    ],
)
def test_a_setting_that_will_not_act_as_written_is_reported(source, severity):
    reading = read_agent(source)
    assert reading.spec and [problem.severity for problem in reading.problems] == [severity]
    assert bool(reading.blocking) == (severity == "needs")


def test_on_and_no_are_words():
    spec = read_agent(ASKING.replace("plain", "no") + "    on: [tool_call]\n").runnable()
    assert (spec.name, spec.policies["ask"].on) == ("no", ["tool_call"])


def test_anchors_and_merges_load():
    source = PLAIN + "policies:\n  a: &base {handler: cost_budget, factory_params: {max_cost_usd: 1}}\n"
    policies = read_agent(source + "  b:\n    <<: *base\n    factory_params: {max_cost_usd: 2}\n").runnable().policies
    assert (policies["b"].handler, policies["b"].factory_params) == ("cost_budget", {"max_cost_usd": 2})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "---\n# notes\n" + text + "\n\n...\n",
        lambda text: text + "---\n",
        str.rstrip,
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, save):
    source = ASKING.replace("Be brief.", "|\n  Größe\n  ---\n  規則")
    (tmp_path / "a.yml").write_bytes(save(source).encode())
    assert read_path(tmp_path / "a.yml")[0].runnable() == read_agent(source).runnable()


def test_instructions_come_only_from_the_agents_own_folder(tmp_path):
    folder = tmp_path / "agent"
    folder.mkdir()
    (tmp_path / "private.md").write_text("private")
    (folder / "own.md").write_text("From the file.")
    (folder / "link.md").symlink_to(tmp_path / "private.md")

    def prompt_from(name):
        (folder / "a.yaml").write_text(f"name: a\ninstructions: {name}\n")
        spec = read_path(folder / "a.yaml")[0].spec
        return spec and spec.system_prompt

    assert prompt_from("./own.md") == "From the file."
    assert [prompt_from(name) for name in ("../private.md", "link.md", tmp_path / "private.md")] == [None] * 3


def test_an_empty_tool_list_means_no_tools_and_the_card_says_so():
    spec = read_agent(WORKER + "tools: []\n").runnable()
    assert spec.os_tool_names == []
    assert "it has no tools" in card_text(spec) and "Changes: Nothing" in card_text(spec)


def test_the_card_names_what_is_granted():
    source = SANDBOX + "    write_paths: [./out]\n    read_paths: [/srv/data]\n    allow_network: true\n"
    assert card_text(read_agent(with_policy("cost_budget", source, max_cost_usd=0.5)).runnable()).splitlines() == [
        "Reads: Any file in its workspace; Files in /srv/data, outside its workspace",
        "Changes: Files in out/",
        "Runs: Shell commands, inside a sandbox",
        "Contacts: Any website",
        "Spends: At most $0.50 in a conversation",
        "Checks: None: it acts without asking",
    ]


def test_comments_are_told_from_text():
    source = "# é\nname: a  # why\nprompt: |\n  # A heading\n# after\ndescription: 'a # b'\n"
    assert yaml_text.comments(source) == ["# é", "# why", "# after"]


WORDS = st.sampled_from(
    [*ASKING.replace("\n", " \n ").split(" "), *"[]{}&*!|>'\"#,:-?%\t\r", "  ", "<<", "null", "tools:", "executor:"]
)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text("ab: #é\n"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text("abc", min_size=1), inner, max_size=4),
    max_leaves=20,
)


@given(st.lists(WORDS | st.text(max_size=3), max_size=40), st.integers(0, len(ASKING)))
def test_any_text_gets_a_spec_or_an_error_on_one_of_its_lines(words, cut):
    reading = read_agent(ASKING[:cut] + " ".join(words) + ASKING[cut:])
    assert (reading.spec is None) == any(problem.severity == "error" for problem in reading.problems)
    assert all(problem.line >= 1 and problem.message for problem in reading.problems)


@given(DATA)
def test_data_survives_being_written_and_read(data):
    for text in (yaml.safe_dump(data), json.dumps(data)):
        assert yaml_text.parse(text).data == data
