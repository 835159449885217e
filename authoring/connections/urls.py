from django.urls import path

from authoring.connections import views

urlpatterns = [
    path("connections/", views.connections, name="connections"),
    path("connections/<int:connection_id>/sign-in/", views.sign_in, name="connect"),
    path("connections/<int:connection_id>/disconnect/", views.disconnect, name="disconnect"),
    path("connections/callback/<slug:provider>/", views.callback),
    path("conversations/<uuid:conversation_id>/connections/", views.in_chat, name="connections_in_chat"),
    path("agents/<uuid:agent_id>/connections/", views.on_card, name="connections_on_card"),
]
