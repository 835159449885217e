from django.urls import path

from authoring.calling import openai_views, views

urlpatterns = [
    path("library/<uuid:agent_id>/use/", views.use_it, name="use_it"),
    path("api/v1/openapi.json", views.openapi, name="openapi"),
    path("api/v1/docs", views.reference, name="api_docs"),
    path("v1/models", openai_views.list_models),
    path("v1/models/<path:model>", openai_views.show_model),
    path("v1/chat/completions", openai_views.complete),
]
