"""A long conversation's page, and its earlier parts."""

import re
import time

import pytest

from authoring.accounts.models import Person
from authoring.agents import sharing
from authoring.conversations.feed import Renderer, whole
from authoring.conversations.models import Conversation, Reader
from authoring.conversations.parts import ROWS, snapshot_of
from authoring.conversations.records import store_events
from runtime import events
from tests.support.long_talks import command, delegated, mixed_turns, numbered, search, turn


@pytest.fixture
def stored(owner, agent):
    def stored(log):
        conversation = Conversation.objects.create(person=owner, agent=agent, version=agent.draft)
        store_events(conversation.id, numbered(log))
        return conversation

    return stored


def commands(count, prefix="run"):
    return [event for number in range(count) for event in command(f"{prefix}{number}")]


def parts_of(client, conversation):
    """The page, and then each earlier part."""
    address = f"/conversations/{conversation.id}/"
    parts = [client.get(address).text]
    before = int((re.findall(r'data-before="(\d+)"', parts[0]) or [0])[0])
    while before:
        part = client.get(f"{address}before/{before}/").json()
        assert part["before"] < before
        parts, before = [*parts, part["html"]], part["before"]
    return parts


def rows_in(html):
    return [int(seq) for seq in re.findall(r'id="c[0-9a-f]{12}-(\d+)"', html)]


def test_the_parts_hold_each_row_once_and_spent_counts_them_all(stored, owners):
    log = mixed_turns(400)
    conversation = stored(log)
    parts = parts_of(owners, conversation)
    everything = whole(log, Renderer(conversation, snapshot_of(conversation).transcript, False, True))
    assert len(parts) > 2 and [seq for part in reversed(parts) for seq in rows_in(part)] == rows_in(everything)
    assert all(part in everything for part in parts[1:])
    cents = sum(event.kind == "usage" for event in log)
    assert f'data-part="spent">${cents / 100:.2f}<' in parts[0]


def test_one_huge_turn_comes_in_parts_inside_its_call(stored, owners):
    parts = parts_of(owners, stored(turn("Go", *delegated("ask", commands(200)))))
    assert all(len(rows_in(part)) <= 2 * ROWS and "nested-ask" in part and "spinner" not in part for part in parts)
    shown = [int(number) for part in reversed(parts) for number in re.findall(r'command"[^>]*>echo run(\d+)', part)]
    assert shown == list(range(200)) and 'data-turn="1"><button' in parts[0]


def test_the_page_holds_what_is_unfinished_however_early_it_began(stored, owners):
    asked = events.ApprovalRequested(id="q", reason="May I?", subject="s", session="slow", expires_at=time.time() + 99)
    log = [events.Message(text="Go"), events.Admitted(), *delegated("slow", [], ends=False), asked, *commands(200)]
    page = parts_of(owners, stored(log))[0]
    assert 'data-approval="q"' in page and 'data-state="waiting"' in page and "nested-slow" in page
    assert "echo run0." not in page


def test_the_page_holds_all_that_its_socket_will_repeat(stored, owners):
    talking = delegated("slow", [events.Text(text="Half a rep")], ends=False)
    log = [events.Message(text="Go"), events.Admitted(), *commands(5, "early"), *talking, *commands(120)]
    page = parts_of(owners, stored(log))[0]
    assert "Half a rep" in page and "echo run0." in page and "echo early0." not in page


def test_a_reader_gets_the_same_restricted_view_of_every_part(stored, owners, client_of):
    private = [events.DraftSaved(version=2, diff="+private"), events.Context(text="private")]
    conversation = stored([*turn("First", *private), *turn("Second", *commands(100))])
    reader = Reader.objects.create(conversation=conversation, person=Person.objects.create(name="bob")).person
    own, read = (parts_of(client, conversation)[-1] for client in (owners, client_of(reader)))
    assert "+private" in own and "Fork from here" in own
    assert "First" in read and "private" not in read and "Fork from here" not in read


def test_a_reply_cites_a_search_in_an_earlier_part(stored, owners):
    conversation = stored(turn("Go", *search("aa"), *commands(100), events.Text(text="Five [doc:aa].")))
    page = parts_of(owners, conversation)[0]
    anchor, seq = re.search(r'class="citation" href="#(\w+-(\d+)-0)"', page).groups()
    passages = owners.get(f"/conversations/{conversation.id}/passages/{seq}/").text
    assert f'id="{anchor}"' not in page and f'id="{anchor}"' in passages and "A pan costs five." in passages


@pytest.mark.parametrize(("role", "sees_all"), [("run", False), ("view", True)])
def test_a_passage_that_no_reply_cites_is_for_those_who_may_open_the_documents(
    stored, agent, client_of, role, sees_all
):
    colleague = Person.objects.create(name="colleague")
    sharing.publish(agent, agent.owner, 1, "")
    sharing.share(agent, role, user="colleague")
    conversation = stored(
        turn("Go", *search("aa"), *search("bb"), events.Text(text="So [doc:"), events.Text(text="bb]."))
    )
    Conversation.objects.update(person=colleague)
    client, address = client_of(colleague), f"/conversations/{conversation.id}/"
    page = client.get(address).text
    searches = [client.get(f"{address}passages/{seq}/").text for seq in re.findall(r'data-search="(\d+)"', page)]
    assert ["A pan costs five." in each for each in (page, *searches)] == [False, sees_all, True]
    assert client.get(f"{address}export/").text.count("A pan costs five.") == 1


@pytest.mark.parametrize(("before", "rows"), [(0, []), (1, []), (10**30, [1])])
def test_a_part_outside_the_conversation_is_no_error(stored, owners, before, rows):
    address = f"/conversations/{stored(turn('Go')).id}/"
    assert rows_in(owners.get(f"{address}before/{before}/").json()["html"]) == rows
    assert "<b>" not in owners.get(f"{address}passages/{before}/").text
