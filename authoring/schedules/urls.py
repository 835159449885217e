from django.urls import path

from authoring.schedules import views, webhooks

urlpatterns = [
    path("schedules/", views.own, name="schedules"),
    path("schedules/preview/", views.preview, name="schedule_preview"),
    path("schedules/<uuid:schedule_id>/", views.page, name="schedule"),
    path("schedules/<uuid:schedule_id>/edit/", views.edit, name="edit_schedule"),
    path("schedules/<uuid:schedule_id>/do/", views.act, name="act_on_schedule"),
    path("agents/<uuid:agent_id>/schedule/", views.new, name="new_schedule"),
    path("settings/schedules/", views.everyones, name="all_schedules"),
    path("settings/schedules/<uuid:schedule_id>/", views.hold, name="hold_schedule"),
    path("webhooks/<uuid:schedule_id>", webhooks.receive, name="webhook"),
]
