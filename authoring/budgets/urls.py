from django.urls import path

from authoring.budgets import admin_views, chat_views, usage_views

urlpatterns = [
    path("budgets/", admin_views.budgets, name="budgets"),
    path("budgets/requests/<int:request_id>/", admin_views.answer_request, name="answer_top_up"),
    path("conversations/<uuid:conversation_id>/budget/", chat_views.panel, name="budget_panel"),
    path("conversations/<uuid:conversation_id>/budget/ask/", chat_views.ask_for_more, name="ask_for_more"),
    path("conversations/<uuid:conversation_id>/resume/", chat_views.resume, name="resume"),
    path("usage/", usage_views.usage, name="usage"),
    path("usage/usage.csv", usage_views.usage_csv, name="usage_csv"),
    path("usage/charges/", usage_views.charges, name="charges"),
    path("usage/charges/<int:charge_id>/", usage_views.charge, name="charge"),
]
