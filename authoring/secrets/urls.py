from django.urls import path

from authoring.agents import editor
from authoring.secrets import team_views, views

urlpatterns = [
    path("secrets/", views.secrets, name="secrets"),
    path("secrets/<name>/", views.secret, name="secret"),
    path("secrets/teams/<int:team_id>/<name>/", team_views.team_secret, name="team_secret"),
    path("secrets/teams/<int:team_id>/<name>/<uuid:agent_id>/", team_views.grant, name="grant_secret"),
    path("agents/<uuid:agent_id>/secrets/", views.on_card, name="agent_secrets"),
    path("agents/<uuid:agent_id>/secrets/from-file/", editor.store_keys, name="store_keys"),
    path("conversations/<uuid:conversation_id>/secrets/", views.in_chat, name="chat_secrets"),
]
