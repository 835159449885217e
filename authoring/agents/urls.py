from django.urls import path

from authoring.agents import editor, history, library, picker, servers, share_tab, studio, views

AGENT = "agents/<uuid:agent_id>/"
PAGE = "library/<uuid:agent_id>/"

urlpatterns = [
    path("", studio.home, name="home"),
    path("examples/<slug:name>/", studio.from_example, name="example"),
    path("agents/", studio.describe, name="describe"),
    path(AGENT, studio.studio, name="studio"),
    path(AGENT + "panels/", studio.panels, name="panels"),
    path(AGENT + "test/", studio.test, name="test"),
    path(AGENT + "delete/", studio.delete, name="delete_agent"),
    path(AGENT + "servers/", servers.servers, name="servers"),
    path(AGENT + "servers/add/", servers.add, name="add_server"),
    path(AGENT + "servers/test/", servers.test, name="test_server"),
    path(AGENT + "servers/network/", servers.allow_network, name="allow_server_network"),
    path(AGENT + "harness/", picker.picker, name="picker"),
    path(AGENT + "harness/switch/", picker.switch, name="switch_harness"),
    path(AGENT + "form/", views.form, name="agent_form"),
    path(AGENT + "source/", editor.source, name="source"),
    path(AGENT + "convert/", editor.convert, name="convert_agent"),
    path(AGENT + "check/", editor.check, name="check"),
    path(AGENT + "download/", views.download, name="download"),
    path(AGENT + "versions/<int:number>/", views.version_diff, name="version_diff"),
    path(AGENT + "versions/<int:number>/undo/", views.undo, name="undo"),
    path(AGENT + "versions/<int:number>/restore/", views.restore, name="restore"),
    path(AGENT + "share/", share_tab.tab, name="share_tab"),
    path(AGENT + "publish/", share_tab.publish, name="publish"),
    path(AGENT + "shares/", share_tab.share, name="share_agent"),
    path(AGENT + "shares/<int:share_id>/delete/", share_tab.unshare, name="unshare_agent"),
    path(AGENT + "invites/", share_tab.invite, name="invite_to_agent"),
    path(AGENT + "invites/<int:invite_id>/revoke/", share_tab.revoke_invite, name="revoke_agent_invite"),
    path(AGENT + "link/", share_tab.link, name="agent_link"),
    path(AGENT + "tags/", share_tab.tags, name="agent_tags"),
    path("files/<slug:link>/", views.download_by_link, name="download_by_link"),
    path("library/", library.library, name="library"),
    path(PAGE, library.agent_page, name="agent"),
    path(PAGE + "card/", library.card, name="agent_card"),
    path(PAGE + "start/", library.start, name="start"),
    path(PAGE + "accept/", library.accept, name="accept_card"),
    path(PAGE + "copy/", library.copy, name="copy_agent"),
    path(PAGE + "history/", history.history, name="history"),
    path(PAGE + "history/<int:number>/publish/", history.roll_back, name="roll_back"),
]
