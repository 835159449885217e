from django.urls import include, path

from authoring.documents import views

SHELF = [
    path("", views.listing, name="documents"),
    path("add/", views.add),
    path("remove/", views.remove),
    path("preview/", views.preview),
]

urlpatterns = [
    path("documents/", include(SHELF)),
    path("agents/<uuid:agent_id>/documents/", include([*SHELF, path("download/", views.download)])),
]
