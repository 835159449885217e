from django.urls import include, path

from authoring.api import api, api_urls
from authoring.schedules.api import router as schedules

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

api.add_router("", schedules)

urlpatterns = [path("api/v1/", api_urls()), *(path("", include(f"authoring.{app}.urls")) for app in APPS)]
