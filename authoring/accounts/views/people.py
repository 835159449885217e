from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from authoring.accounts import people
from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import EVERYONE, Membership, Person, SignOn, Team
from authoring.accounts.names import containing
from authoring.accounts.tokens import LINK_LIFE, open_invites
from authoring.accounts.views.once import show_once
from authoring.agents.models import Agent
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained


@admins_only
def everybody(request: SignedIn) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()[:60]
    found = Person.objects.filter(containing(search)).order_by("-is_active", "name")
    memberships = Membership.objects.exclude(team__name=EVERYONE).select_related("team").order_by("team__name")
    page = page_of(request, found.prefetch_related(Prefetch("memberships", memberships)))
    context = {
        "page": page,
        "search": search,
        "invites": open_invites(),
        "teams": Team.objects.exclude(name=EVERYONE).order_by("name"),
        "sign_on": SignOn.objects.first(),
    }
    return render(request, "accounts/people.html", context)


@admins_only
def one(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, id=person_id)
    context = {
        "person": person,
        "agents": Agent.objects.filter(owner=person, deleted=False).count(),
        "colleagues": Person.objects.filter(is_active=True).exclude(id=person.id).order_by("name"),
    }
    return render(request, "accounts/person.html", context)


@admins_only
@require_POST
def set_admin(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, id=person_id)
    with explained(request):
        people.set_admin(request.user, person, request.POST.get("admin") == "yes")
        messages.success(request, f"{person.name} is {'now' if person.is_admin else 'no longer'} an admin.")
        if person == request.user and not person.is_admin:
            return redirect("account")
    return redirect("person", person.id)


@admins_only
@require_POST
def reset(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, id=person_id)
    with explained(request):
        return _show_link(request, person, people.reset(request.user, person))
    return redirect("person", person.id)


@admins_only
@require_POST
def remove(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, id=person_id)
    with explained(request):
        heir = people.present(request.POST.get("heir", ""))
        agents = people.remove(request.user, person, heir)
        handed = f" {heir.name} now owns their agents." if agents else ""
        messages.success(request, f"{person.name} is removed.{handed}")
        return redirect("people")
    return redirect("person", person.id)


@admins_only
@require_POST
def restore(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, id=person_id)
    with explained(request):
        return _show_link(request, person, people.restore(request.user, person))
    return redirect("person", person.id)


def _show_link(request: SignedIn, person: Person, link: str) -> HttpResponse:
    advice = f"Send it to {person.name} alone. It works once, within {LINK_LIFE.days} days, to choose a password."
    return show_once(request, f"A sign-in link for {person.name}", advice, [("", link)], reverse("people"))
