import shutil

from asgiref.sync import async_to_sync
from django.db import transaction
from django.db.models import Q

from authoring.agents.models import Agent
from authoring.audit.trail import record
from authoring.conversations import live
from authoring.conversations.revoking import rights_changed


def delete_agent(agent: Agent) -> None:
    """The owner's conversations go with it. Colleagues keep theirs, to read."""
    Agent.objects.filter(id=agent.id).update(deleted=True, link="")
    doomed = agent.conversations.filter(Q(person=agent.owner_id) | Q(version=None))
    gone = doomed.in_bulk()
    async_to_sync(live.close_all)(lambda conversation: conversation.id in gone)
    with transaction.atomic():
        record(agent.owner_id, "share", f"deleted {agent.name}", agent.id)
        doomed.delete()
        if not agent.conversations.exists():
            agent.delete()
    rights_changed()
    for conversation in gone.values():
        for folder in (conversation.workspace, conversation.results):
            shutil.rmtree(folder, ignore_errors=True)
