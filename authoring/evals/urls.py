from django.urls import path

from authoring.evals import views

EVALS = "agents/<uuid:agent_id>/evals"

urlpatterns = [
    path(f"{EVALS}/summary/", views.summary, name="eval_summary"),
    path(f"{EVALS}/run", views.run, name="run_evals"),
    path(f"{EVALS}/runs/<uuid:run_id>/stop/", views.stop, name="stop_evals"),
    path(f"{EVALS}/results/<int:outcome_id>/", views.result, name="eval_result"),
    path(f"{EVALS}/compare/", views.compare, name="compare_evals"),
    path(f"{EVALS}/harnesses/", views.harnesses, name="eval_harnesses"),
]
