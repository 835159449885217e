"""What the permission card and the chat ask of a person, in place."""

from typing import Any

from django.urls import reverse

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from authoring.secrets import pasted, store
from runtime.spec.schema import AgentSpec


def on_card(person: Person, agent: Agent, spec: AgentSpec | None) -> dict[str, Any]:
    needs = store.needs_of(person.id, agent.id, spec) if spec else []
    return {"needs": needs, "version": agent.current, "address": reverse("agent_secrets", args=[agent.id])}


def in_chat(person: Person, conversation: Conversation) -> dict[str, Any]:
    """Nothing for someone who only watches, or for an agent without secrets."""
    if conversation.person_id != person.id:
        return {}
    address = reverse("chat_secrets", args=[conversation.id])
    if conversation.version is None:
        return {"address": address, "pasted": pasted.waiting(person.id)}
    spec = drafts.spec_of(conversation.agent, conversation.version)
    needs = store.needs_of(person.id, conversation.agent_id, spec) if spec else []
    return {"address": address, "needs": [need for need in needs if not need.met]} if needs else {}


def give(person: Person, spec: AgentSpec | None, name: str, value: str | None) -> str:
    """Store the value, if there is one, and let the secret go where this agent sends it."""
    if spec is None or name not in store.needs_in(spec):
        raise Refused("This agent does not use a secret of that name.")
    if value is not None:
        store.store(person.id, name, value)
    store.bind(person.id, spec, only=name)
    return f"{name} may now go there." if value is None else f"Stored {name}."
