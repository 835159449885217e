import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from runtime.text.masking import mask
from tests.support.agents import WORKER
from tests.support.mcp_agents import agent_with, mock
from tests.support.script import calls, says, shell

VALUE = 'plum/4471 "ripe" & ~~~???ß'
TOKEN = "plum-4471-Zq83kTn0Vb62"
PASSING = WORKER + "    env_passthrough: [TOKEN]\n"


@pytest.mark.parametrize(
    "spelt",
    [
        VALUE,
        json.dumps(VALUE)[1:-1],
        json.dumps(VALUE, ensure_ascii=False)[1:-1],
        html.escape(VALUE),
        quote(VALUE),
        quote_plus(VALUE),
        VALUE.encode().hex(),
        base64.b64encode(VALUE.encode()).decode(),
        base64.urlsafe_b64encode(VALUE.encode()).decode(),
        f"{VALUE[:9]}\r\n{VALUE[9:]}",
    ],
)
def test_each_usual_spelling_is_masked(spelt):
    assert mask(f"one\n\ntwo {spelt}\nthree {spelt}", {"A": VALUE}) == "one\n\ntwo [secret A]\nthree [secret A]"


@pytest.mark.parametrize("before", range(50, 53))
def test_base64_is_masked_at_any_offset_and_across_lines(before):
    masked = mask(base64.encodebytes(f"{'u' * before}{TOKEN}:rest".encode()).decode(), {"A": TOKEN})
    assert "[secret A]" in masked and len(masked.partition("]")[2]) < 12


def test_values_that_overlap_or_spell_the_mask_are_masked_once():
    secrets = {"A": "abcdefgh", "B": "efghijkl", "C": "secret", "D": "bcdefg"}
    assert mask("-abcdefghijkl-", secrets) == "-[secret A][secret B]-"


def test_a_guess_at_part_of_a_value_learns_nothing():
    assert mask(TOKEN[:-1], {"A": TOKEN}) == TOKEN[:-1]


async def test_a_value_written_in_two_pieces_is_masked(play, model):
    command = "printf %s ${TOKEN%-*} >&2; sleep 0.05; echo -${TOKEN##*-} >&2; echo $TOKEN | base64; exit 1"
    talk = await play(PASSING, shell(command), says("Done."), secrets={"TOKEN": TOKEN})
    assert talk.results[0].output.count("[secret TOKEN]") == 2 and "4471" not in model.sent()


async def test_an_error_in_two_blocks_is_masked(play):
    blocks = [{"type": "text", "text": text} for text in (f"bad token {TOKEN[:10]}", TOKEN[10:])]
    source, step = agent_with(m=mock(env={"KEY": "${TOKEN}"})), calls("m__reply", content=blocks, isError=True)
    talk = await play(source, step, says("Done."), secrets={"TOKEN": TOKEN})
    assert (talk.results[0].output, talk.results[0].is_error) == ("bad token [secret TOKEN]", True)


async def test_no_half_of_a_value_is_left_where_long_output_is_cut(play):
    command = "printf '%15985s%s%9000s%s%15985s' '' $TOKEN '' $TOKEN ''"
    talk = await play(PASSING, shell(command), says("Done."), secrets={"TOKEN": TOKEN})
    assert talk.results[0].output.split()[1:] == ["bytes", "are", "left", "out", "here.]"]
