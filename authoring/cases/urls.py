from django.urls import path

from authoring.cases import replies, views

urlpatterns = [
    path("agents/<uuid:agent_id>/cases/tab", views.tab, name="cases_tab"),
    path("agents/<uuid:agent_id>/cases", views.cases, name="cases"),
    path("agents/<uuid:agent_id>/cases/import", views.import_cases, name="import_cases"),
    path("conversations/<uuid:conversation_id>/save-as-eval", replies.save_as_eval, name="save_as_eval"),
    path("conversations/<uuid:conversation_id>/wrong", replies.report_wrong, name="report_wrong"),
    path("conversations/<uuid:conversation_id>/make-agent", replies.make_agent, name="agent_from_conversation"),
]
