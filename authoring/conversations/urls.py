from typing import Any

from django.urls import path

from authoring.conversations import managing_views, views
from authoring.conversations.consumers import EventSocket, PageSocket

CONVERSATION = "conversations/<uuid:conversation_id>/"

urlpatterns = [
    path("inbox/", managing_views.inbox, name="inbox"),
    path("inbox/count/", managing_views.inbox_count, name="inbox_count"),
    path("conversations/", managing_views.conversations, name="conversations"),
    path(CONVERSATION, views.conversation_page, name="conversation"),
    path(CONVERSATION + "before/<int:seq>/", views.earlier),
    path(CONVERSATION + "passages/<int:seq>/", views.passages),
    path(CONVERSATION + "rename/", managing_views.rename_conversation, name="rename_conversation"),
    path(CONVERSATION + "delete/", managing_views.delete_conversation, name="delete_conversation"),
    path(CONVERSATION + "fork/", managing_views.fork_conversation, name="fork_conversation"),
    path(CONVERSATION + "export/", managing_views.export_conversation, name="export_conversation"),
    path(CONVERSATION + "sharing/", managing_views.share_conversation, name="share_conversation"),
    path(
        CONVERSATION + "sharing/<int:share_id>/remove/",
        managing_views.unshare_conversation,
        name="unshare_conversation",
    ),
    path(CONVERSATION + "approvals/<approval_id>/", managing_views.answer_approval, name="answer_approval"),
    path(CONVERSATION + "limits/", views.add_limit, name="add_limit"),
    path(CONVERSATION + "attachments/", views.attach, name="attach"),
    path(CONVERSATION + "attachments/<slug:attachment_id>", views.attachment, name="attachment"),
    path(CONVERSATION + "files/", views.files, name="files"),
    path(CONVERSATION + "files/<path:name>", views.file, name="file"),
]

socket_patterns: list[Any] = [
    path("api/v1/" + CONVERSATION + "socket", EventSocket.as_asgi()),  # type: ignore[arg-type]
    path(CONVERSATION + "socket", PageSocket.as_asgi()),  # type: ignore[arg-type]
]
