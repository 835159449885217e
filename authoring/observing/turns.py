"""Reports each turn to the log and to the metrics, once its end is stored."""

import logging
from collections.abc import Sequence

from authoring.conversations.models import Conversation
from authoring.observing import metrics
from runtime.events import Event, Message, Resumed, Text, TurnEnded, Usage

logger = logging.getLogger(__name__)


def report_turns(conversation: Conversation, events: Sequence[Event], just_stored: Sequence[Event]) -> None:
    for ended in just_stored:
        if isinstance(ended, TurnEnded):
            _report(conversation, _turn_of(ended, events), ended)


def _turn_of(ended: TurnEnded, events: Sequence[Event]) -> Sequence[Event]:
    starts = (seq for seq in range(ended.seq, 0, -1) if isinstance(events[seq - 1], Message | Resumed))
    return events[next(starts, ended.seq) - 1 : ended.seq]


def _report(conversation: Conversation, turn: Sequence[Event], ended: TurnEnded) -> None:
    """Its reason is left out, since a policy or a provider may quote the message in it."""
    began = turn[0].at
    calls = [event for event in turn if isinstance(event, Usage)]
    first_text = next((event.at - began for event in turn if isinstance(event, Text)), None)
    metrics.count_turn(ended.status, ended.at - began, first_text)
    fields = {
        "conversation": str(conversation.id),
        "agent": str(conversation.agent_id),
        "person": conversation.person_id,
        "status": ended.status,
        "seconds": round(ended.at - began, 3),
        "model_calls": len(calls),
        "cost_usd": round(sum(call.cost_usd for call in calls), 9),
    }
    logger.log(logging.WARNING if ended.status == "failed" else logging.INFO, "A turn ended", extra={"fields": fields})
