from django.urls import path

from authoring.exchange import schema

urlpatterns = [
    path("schema/agent.json", schema.agent_json, name="agent_schema"),
]
