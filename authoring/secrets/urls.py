from django.urls import path

from authoring.secrets import views

urlpatterns = [
    path("secrets/<name>/", views.secret, name="secret"),
]
