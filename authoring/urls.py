from django.urls import include, path

from authoring.api import api_urls

APPS = (
    "accounts",
    "agents",
    "audit",
    "budgets",
    "calling",
    "connections",
    "conversations",
    "cases",
    "documents",
    "evals",
    "exchange",
    "installation",
    "schedules",
    "secrets",
)

handler400 = "authoring.pages.error_pages.bad_request"
handler500 = "authoring.pages.error_pages.server_error"
urlpatterns = [path("api/v1/", api_urls()), *(path("", include(f"authoring.{app}.urls")) for app in APPS)]
