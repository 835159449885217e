"""A deleted conversation leaves nothing but its charges in the ledger."""

from asgiref.sync import async_to_sync

from authoring.agents.drafts import spec_of
from authoring.agents.models import Agent
from authoring.conversations import stopping, workspace
from authoring.conversations.models import Conversation
from authoring.conversations.revoking import rights_changed
from authoring.refusals import Conflict


def delete_own(conversation: Conversation) -> None:
    if conversation.awake and conversation.version and not conversation.person.is_admin:
        spec = spec_of(conversation.agent, conversation.version)
        if spec and not spec.cancellable:
            raise Conflict("Only an admin can stop this agent. Delete the conversation when it has finished.")
    delete_conversations([conversation])
    rights_changed()


def delete_conversations(conversations: list[Conversation]) -> None:
    ids = {each.id for each in conversations}
    async_to_sync(stopping.close_all)(ids)
    Conversation.objects.filter(id__in=ids).delete()
    clear_up_after(conversations)


def clear_up_after(deleted: list[Conversation]) -> None:
    # A message or a socket that arrived meanwhile has loaded it again.
    async_to_sync(stopping.close_all)({each.id for each in deleted})
    Agent.objects.filter(id__in={each.agent_id for each in deleted}, deleted=True, conversations=None).delete()
    for each in deleted:
        remove_folders(each)


def remove_folders(conversation: Conversation) -> None:
    workspace.remove(conversation.workspace)
    workspace.remove(conversation.results)
