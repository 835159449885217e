from django.urls import path

from authoring.agents import editor, servers, studio, views

AGENT = "agents/<uuid:agent_id>/"

urlpatterns = [
    path("", studio.home, name="home"),
    path("examples/<slug:name>/", studio.from_example, name="example"),
    path("agents/", studio.describe, name="describe"),
    path(AGENT, studio.studio, name="studio"),
    path(AGENT + "panels/", studio.panels, name="panels"),
    path(AGENT + "test/", studio.test, name="test"),
    path(AGENT + "delete/", studio.delete, name="delete_agent"),
    path(AGENT + "servers/", servers.servers, name="servers"),
    path(AGENT + "servers/test/", servers.test, name="test_server"),
    path(AGENT + "servers/network/", servers.allow_network, name="allow_server_network"),
    path(AGENT + "form/", views.form, name="agent_form"),
    path(AGENT + "source/", editor.source, name="source"),
    path(AGENT + "check/", editor.check, name="check"),
    path(AGENT + "download/", views.download, name="download"),
    path(AGENT + "versions/<int:number>/", views.version_diff, name="version_diff"),
    path(AGENT + "versions/<int:number>/undo/", views.undo, name="undo"),
    path(AGENT + "versions/<int:number>/restore/", views.restore, name="restore"),
]
