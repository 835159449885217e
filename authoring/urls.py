from typing import Any

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from authoring.accounts import views as accounts
from authoring.agents import servers, studio
from authoring.agents import views as agents
from authoring.api import api_urls
from authoring.conversations import views as conversations
from authoring.conversations.consumers import EventSocket, PageSocket
from authoring.installation import views as installation
from authoring.secrets import views as secrets

AGENT = "agents/<uuid:agent_id>/"
CONVERSATION = "conversations/<uuid:conversation_id>/"

urlpatterns = [
    path("", studio.home, name="home"),
    path("healthz", installation.healthz),
    path("api/v1/", api_urls()),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<token>/", accounts.welcome, name="welcome"),
    path("model/", installation.model_page, name="model"),
    path("model/environment/", installation.use_environment, name="use_environment"),
    path("model/key/", installation.use_key, name="use_key"),
    path("model/ollama/", installation.use_ollama, name="use_ollama"),
    path("model/local/", installation.use_local, name="use_local"),
    path("model/prices/", installation.set_price, name="set_price"),
    path("server/", installation.server_page, name="server"),
    path("secrets/<name>/", secrets.secret, name="secret"),
    path("examples/<slug:name>/", studio.from_example, name="example"),
    path("sandbox/check/", installation.check_sandbox, name="check_sandbox"),
    path("agents/", studio.describe, name="describe"),
    path(AGENT, studio.studio, name="studio"),
    path(AGENT + "panels/", studio.panels, name="panels"),
    path(AGENT + "test/", studio.test, name="test"),
    path(AGENT + "delete/", studio.delete, name="delete_agent"),
    path(AGENT + "servers/", servers.servers, name="servers"),
    path(AGENT + "servers/test/", servers.test, name="test_server"),
    path(AGENT + "servers/network/", servers.allow_network, name="allow_server_network"),
    path(AGENT + "form/", agents.form, name="agent_form"),
    path(AGENT + "source/", agents.source, name="source"),
    path(AGENT + "check/", agents.check, name="check"),
    path(AGENT + "download/", agents.download, name="download"),
    path(AGENT + "versions/<int:number>/", agents.version_diff, name="version_diff"),
    path(AGENT + "versions/<int:number>/undo/", agents.undo, name="undo"),
    path(AGENT + "versions/<int:number>/restore/", agents.restore, name="restore"),
    path(CONVERSATION, conversations.conversation_page, name="conversation"),
    path(CONVERSATION + "limits/", conversations.add_limit, name="add_limit"),
    path(CONVERSATION + "files/", conversations.files, name="files"),
    path(CONVERSATION + "files/<path:name>", conversations.file, name="file"),
]

socket_patterns: list[Any] = [
    path("api/v1/" + CONVERSATION + "socket", EventSocket.as_asgi()),  # type: ignore[arg-type]
    path(CONVERSATION + "socket", PageSocket.as_asgi()),  # type: ignore[arg-type]
]
