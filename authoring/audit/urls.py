from django.urls import path

from authoring.audit import views

urlpatterns = [path("audit/", views.audit_page, name="audit")]
