from django.db import transaction
from django.db.models import Q

from authoring.agents.models import Agent
from authoring.audit.trail import record
from authoring.cluster import changes
from authoring.conversations.deleting import delete_conversations
from authoring.conversations.revoking import rights_changed
from authoring.documents.holding import let_go
from authoring.documents.shelf import inline_documents
from authoring.evals.models import Run


def delete_agent(agent: Agent) -> None:
    """Its documents and eval runs go with it, and the builder's and owner's conversations. Colleagues keep theirs."""
    with transaction.atomic():
        Agent.objects.filter(id=agent.id).update(deleted=True, link="")
        record(agent.owner_id, "share", f"deleted {agent.name}", agent.id)
    delete_conversations(list(agent.conversations.filter(Q(person=agent.owner_id) | Q(version=None))))
    let_go(agent, inline_documents(agent))
    Agent.objects.filter(id=agent.id, conversations=None).delete()
    rights_changed()
    Run.objects.filter(version__agent=agent.id).delete()
    changes.announce("runs")
