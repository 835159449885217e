"""Workflows on the server: the diagram, the fixes and a gate's words."""

import pytest
from django.urls import reverse

from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.agents.diagram import figures
from authoring.agents.models import Role
from authoring.exchange import fixes
from runtime.spec.reader import read_agent
from tests.support.server import reply
from tests.support.workflows import GATED, by_prompt, flow, step, team

NAMES_A_CRITIC = flow({"name": "a", "agent": "critic"})
AT_THE_CRITIC = "orchestration.steps[0].agent"


def fix(client, agent, path):
    client.post(f"/agents/{agent.id}/setup/fix/", {"path": path, "version": agent.version})
    agent.refresh_from_db()
    return drafts.read_version(agent, agent.draft).spec


def test_the_diagram_puts_each_step_below_those_that_it_waits_for():
    [figure] = figures(read_agent(flow(step("a"), step("b", "a"), step("c", "a"), step("d", "a", "c"))).spec)
    assert [[node.name for node in row.nodes] for row in figure.rows] == [["a"], ["b", "c"], ["d"]]
    assert [row.lines for row in figure.rows] == [[], [(50, 25), (50, 75)], [(75, 50)]]
    assert [node.after_is_drawn for row in figure.rows[1:] for node in row.nodes] == [True, True, False]
    [figure] = figures(read_agent(team() + "os_env: {}\n").spec)
    assert [(node.name, node.kind) for node in figure.rows[1].nodes] == [("w", "agent"), ("Files and commands", "tool")]
    assert figures(read_agent("name: a\nprompt: Hi.\n").spec) == []


def test_the_studio_shows_the_diagram_with_names_as_text(owner, owners):
    agent = drafts.create(owner, flow(step("<i>a"), step("b", "<i>a")), "agent.yaml", {})
    page = owners.get(f"/agents/{agent.id}/").text
    assert "After &lt;i&gt;a" in page and "<i>a" not in page


@pytest.mark.parametrize("role", [Role.RUN, Role.VIEW])
def test_a_named_agent_is_copied_from_the_library_by_those_who_may_view_it(owner, owners, role):
    colleague = Person.objects.create(name="colleague")
    source = "name: critic\ninstructions: p.md\nos_env: {sandbox: {allow_network: true}}\n"
    critic = drafts.create(colleague, source, "critic.yaml", {"p.md": "Find fault."})
    critic.published = critic.draft
    critic.save()
    critic.shares.create(person=owner, role=role)
    agent = drafts.create(owner, NAMES_A_CRITIC, "agent.yaml", {})
    assert ("from the library" in owners.get(f"/agents/{agent.id}/setup/").text) == (role == Role.VIEW)
    spec = fix(owners, agent, AT_THE_CRITIC)
    if role == Role.RUN:
        assert (agent.version, spec.tools) == (1, {})
        return
    assert spec.tools["critic"].base_prompt == "Find fault." and agent.draft.source == NAMES_A_CRITIC
    assert AT_THE_CRITIC not in [need.problem.path for need in fixes.needs_for(agent, owner)]
    assert consent.question_for(owner.id, agent.id, agent.version, spec)


@pytest.mark.parametrize("first", [step("codex", harness={"type": "codex"}), {"name": "a", "agent": "codex"}])
def test_a_step_can_be_moved_to_our_own_loop(owner, owners, first):
    agent = drafts.create(owner, flow(first), "agent.yaml", {})
    assert fix(owners, agent, "tools.codex.executor.harness").tools["codex"].executor.harness == "api"


def test_a_gate_takes_words_through_the_api(ada, model):
    model.otherwise = by_prompt()
    chat = ada.talk_to(GATED)
    chat.send()
    [asked] = chat.wait_for("approval_requested")
    assert chat.post(f"approvals/{asked['id']}", allow=True, text="More owls").status_code == 200
    assert reply(chat.finish()) == "From b." and "More owls" in model.sent()


def test_the_settings_of_a_workflow_need_no_instructions(owner, owners):
    agent, plain = (drafts.create(owner, source, "agent.yaml", {}) for source in (GATED, "name: a\nprompt: Hi.\n"))
    for base, prompt in enumerate(("", "Be kind.", ""), 1):
        fields = {"base": base, "name": "flow", "description": f"Try {base}", "prompt": prompt}
        assert 'rows="5" required' not in owners.post(f"/agents/{agent.id}/form/", fields).text
        agent.refresh_from_db()
        assert agent.version == base + 1 and ("\nprompt:" in agent.draft.source) == bool(prompt)
    assert "is required" in owners.post(f"/agents/{plain.id}/form/", {"base": 1, "name": "a"}).text


@pytest.mark.parametrize(("source", "wait"), [(GATED, "86400"), (flow(step("a")), "0")])
def test_a_new_schedule_waits_for_a_workflows_gate(owner, owners, source, wait):
    agent = drafts.create(owner, source, "agent.yaml", {})
    page = owners.get(reverse("new_schedule", args=[agent.id]))
    assert page.context["fields"]["approval_wait_seconds"] == wait
    assert ("a step that asks a person" in page.text) == (source == GATED)
