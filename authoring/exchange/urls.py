from django.urls import path

from authoring.exchange import export_views, import_views, own_files, schema

AGENT = "agents/<uuid:agent_id>/"

urlpatterns = [
    path("import/", import_views.import_page, name="import"),
    path("import/done/", import_views.imported, name="imported"),
    path(AGENT + "setup/", import_views.setup, name="setup"),
    path(AGENT + "setup/fix/", import_views.fix, name="fix_need"),
    path(AGENT + "setup/accept/", import_views.accept, name="accept_import"),
    path(AGENT + "export/", export_views.export_page, name="export_agent"),
    path(AGENT + "files/", own_files.listing, name="own_files"),
    path(AGENT + "files/view/", own_files.view, name="own_file"),
    path(AGENT + "files/change/", own_files.change, name="change_own_file"),
    path("schema/agent.json", schema.agent_json, name="agent_schema"),
]
