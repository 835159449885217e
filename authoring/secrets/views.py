from django.http import HttpResponse
from django.views.decorators.http import require_POST

from authoring.accounts.middleware import SignedIn
from authoring.refusals import Refused
from authoring.secrets import store
from authoring.toasts import agent_changed


@require_POST
def secret(request: SignedIn, name: str) -> HttpResponse:
    if "forget" in request.POST:
        store.forget(request.user.id, name)
        return agent_changed(f"Forgot {name}.")
    try:
        store.store(request.user.id, name, request.POST.get("value", ""))
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"Stored {name}.")
