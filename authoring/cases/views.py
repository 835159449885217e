"""The Evals tab's list of cases."""

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from pydantic import ValidationError

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.cases import editing, spreadsheet
from authoring.cases.adding import add_cases
from authoring.cases.form import GRADERS
from authoring.refusals import Refused
from runtime.spec.editing.eval_edits import CannotRewrite
from runtime.spec.evals import KEYS


@require_GET
def tab(request: SignedIn, agent_id: UUID) -> HttpResponse:
    graders = [
        (kind, words, " ".join(keys)) for kind, words in GRADERS.items() for k, keys in KEYS.items() if k == kind
    ]
    context = {"agent": find_agent(request, agent_id), "graders": graders, "largest": spreadsheet.LARGEST}
    return render(request, "cases/list.html", context)


@require_http_methods(["GET", "POST"])
def cases(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """An answer without `parts` leaves the page as it is."""
    agent = find_agent(request, agent_id)
    try:
        if request.method == "GET":
            return JsonResponse(editing.saved(agent).shown(agent))
        work = editing.CaseEdits.model_validate_json(request.body)
        outcome = (
            editing.save(agent, request.user, work) if work.save else editing.EditedText(work.text(), work.version)
        )
        return JsonResponse(outcome.shown(agent), status=outcome.status)
    except ValidationError:
        return JsonResponse(
            {"note": "The cases could not be read: there are too many, or a character is broken."}, status=400
        )
    except (CannotRewrite, Refused) as error:
        return JsonResponse({"note": str(error)}, status=422)


@require_POST
def import_cases(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    try:
        if not (uploads := request.FILES.getlist("file")):
            raise Refused("Choose a CSV file.")
        sheet = spreadsheet.read_sheet(uploads[0].read(spreadsheet.LARGEST + 1))
        count = f"{len(sheet.cases)} case{pluralize(len(sheet.cases))}"
        add_cases(agent, request.user, sheet.cases, f"Imported {count}")
    except Refused as refusal:
        return JsonResponse({"note": f"Nothing was imported. {refusal}"}, status=refusal.status)
    notes = [f"Imported {count}."]
    if ungraded := sum("expect" not in case for case in sheet.cases):
        notes.append(f"{ungraded} {pluralize(ungraded, 'has,have')} no expected answer.")
    if sheet.ignored:
        notes.append(f"Columns that were not used: {', '.join(sheet.ignored)[:300]}.")
    if sheet.guessed_encoding:
        notes.append(f'It was read as {sheet.guessed_encoding}. If letters look wrong, save it as "CSV UTF-8".')
    return JsonResponse({"note": " ".join(notes)})
