from typing import Any

from django.urls import path

from authoring.conversations import pages, views
from authoring.conversations.consumers import EventSocket, PageSocket

CONVERSATION = "conversations/<uuid:conversation_id>/"

urlpatterns = [
    path("inbox/", pages.inbox, name="inbox"),
    path("inbox/count/", pages.inbox_count, name="inbox_count"),
    path("conversations/", pages.conversations, name="conversations"),
    path(CONVERSATION, views.conversation_page, name="conversation"),
    path(CONVERSATION + "before/<int:seq>/", views.earlier),
    path(CONVERSATION + "passages/<int:seq>/", views.passages),
    path(CONVERSATION + "rename/", pages.rename_conversation, name="rename_conversation"),
    path(CONVERSATION + "delete/", pages.delete_conversation, name="delete_conversation"),
    path(CONVERSATION + "fork/", pages.fork_conversation, name="fork_conversation"),
    path(CONVERSATION + "export/", pages.export_conversation, name="export_conversation"),
    path(CONVERSATION + "sharing/", pages.share_conversation, name="share_conversation"),
    path(CONVERSATION + "sharing/<int:share_id>/remove/", pages.unshare_conversation, name="unshare_conversation"),
    path(CONVERSATION + "approvals/<approval_id>/", pages.answer_approval, name="answer_approval"),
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
