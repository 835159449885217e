"""A workflow that a program calls, or a schedule runs."""

import base64

import openai
import pytest

from tests.support.attachments import drawing, images_in
from tests.support.calling import last_call, mcp_of, new_agent, openai_of
from tests.support.schedules import Scheduled
from tests.support.workflows import GATED, by_prompt, flow, prompt_of, step


@pytest.fixture
def model(model):
    model.otherwise = by_prompt()
    return model


def called(person, source):
    return new_agent(person, source.replace("name: flow", "name: plain"))


def test_every_step_gets_a_callers_image_and_system_message_and_is_counted(ada, model):
    image = {"url": f"data:image/png;base64,{base64.b64encode(drawing()).decode()}"}
    asked = {"role": "user", "content": [{"type": "text", "text": "Owls"}, {"type": "image_url", "image_url": image}]}
    answer = openai_of(ada).chat.completions.create(
        model=called(ada, flow(step("a"), step("b", "a"))), messages=[{"role": "system", "content": "In French"}, asked]
    )
    assert (answer.choices[0].message.content, answer.usage.completion_tokens) == ("From b.", 2)
    assert [(len(images_in(each)), "In French" in str(each)) for each in model.requests] == [(1, True)] * 2


def test_a_call_that_meets_a_gate_says_so_and_the_person_can_go_on(ada, model):
    with pytest.raises(openai.PermissionDeniedError) as refused:
        openai_of(ada).chat.completions.create(model=called(ada, GATED), messages=[{"role": "user", "content": "Go"}])
    chat, said = last_call(ada), refused.value.body["message"]
    assert "stopped the run: Nobody was there" in said
    assert f'open it and send "continue": {ada.installation.url}/conversations/{chat.id}/' in said
    chat.send("continue")
    chat.post(f"approvals/{chat.wait_for('approval_requested')[0]['id']}", allow=True)
    assert chat.finish()[-1]["status"] == "done" and list(map(prompt_of, model.requests)) == ["a", "b"]


async def test_a_host_hears_of_each_step_and_waits_at_a_gate(ada, model):
    name, heard = called(ada, GATED), []

    async def progress(step, total, message):
        heard.append(message)
        if message.startswith("Waiting for your approval"):
            chat = last_call(ada)
            chat.post(f"approvals/{chat.wait_for('approval_requested')[0]['id']}", allow=True, text="More owls")

    async with mcp_of(ada, name, approvals="wait") as client:
        result = await client.call_tool(name, {"message": "Go"}, 60, progress)
    assert result.content[0].text == "From b." and "More owls" in model.sent()
    assert [each for each in heard if "Step" in each] == ["Step 1 of 3: a", "Step 2 of 3: check", "Step 3 of 3: b"]


def test_a_scheduled_gate_waits_for_the_payer_or_says_that_nobody_was_there(ada, model):
    hasty = Scheduled(ada, GATED, every_minutes=600)
    patient = Scheduled(ada, GATED, every_minutes=600, approval_wait_seconds=600)
    hasty.post("runs")
    chat = patient.conversation(patient.post("runs").json())
    chat.post(f"approvals/{chat.wait_for('approval_requested')[0]['id']}", allow=True)
    [refused], [passed] = hasty.ended(), patient.ended()
    assert (refused["status"], passed["status"]) == ("denied", "done")
    assert "stopped the run: Nobody was there" in refused["detail"]
