from django.urls import path

from authoring.installation import views

urlpatterns = [
    path("healthz", views.healthz),
    path("model/", views.model_page, name="model"),
    path("model/environment/", views.use_environment, name="use_environment"),
    path("model/key/", views.use_key, name="use_key"),
    path("model/ollama/", views.use_ollama, name="use_ollama"),
    path("model/local/", views.use_local, name="use_local"),
    path("model/prices/", views.set_price, name="set_price"),
    path("server/", views.server_page, name="server"),
    path("sandbox/check/", views.check_sandbox, name="check_sandbox"),
]
