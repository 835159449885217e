from typing import Any

from django.urls import path

from authoring.conversations import views
from authoring.conversations.consumers import EventSocket, PageSocket

CONVERSATION = "conversations/<uuid:conversation_id>/"

urlpatterns = [
    path(CONVERSATION, views.conversation_page, name="conversation"),
    path(CONVERSATION + "limits/", views.add_limit, name="add_limit"),
    path(CONVERSATION + "files/", views.files, name="files"),
    path(CONVERSATION + "files/<path:name>", views.file, name="file"),
]

socket_patterns: list[Any] = [
    path("api/v1/" + CONVERSATION + "socket", EventSocket.as_asgi()),  # type: ignore[arg-type]
    path(CONVERSATION + "socket", PageSocket.as_asgi()),  # type: ignore[arg-type]
]
