"""A person's own password and API tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from authoring.accounts.forms import PasswordForm, TokenForm
from authoring.accounts.identities import is_connected
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, SignInLink, SignOn
from authoring.accounts.signing_in import check_password, remember_browser
from authoring.accounts.tokens import new_token
from authoring.accounts.views.once import show_once
from authoring.audit.trail import record
from authoring.conversations.revoking import rights_changed
from authoring.pages.paging import page_of
from authoring.refusals import Conflict, Refused


def account(request: SignedIn) -> HttpResponse:
    form = PasswordForm(request.POST or None)
    if form.is_valid():
        try:
            person = _change_password(request, **form.cleaned_data)
            messages.success(request, "Your password is changed, and you are signed out everywhere else.")
            return remember_browser(redirect("account"), person)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    sign_on = SignOn.objects.first()
    context = {"form": form, "sign_on": sign_on, "connected": sign_on and is_connected(request.user, sign_on)}
    return render(request, "accounts/account.html", context)


def _change_password(request: SignedIn, current_password: str, new_password: str) -> Person:
    person = request.user
    if person.has_usable_password():
        if (checked := check_password(request, person.name, current_password)) is None:
            raise Refused("That is not your current password.")
        person = checked
    unchanged = Person.objects.filter(id=person.id, password=person.password)
    person.set_password(new_password)
    with transaction.atomic():
        # Hashing is slow, and an admin's reset in the meantime must win.
        if not unchanged.update(password=person.password):
            raise Conflict("Your password has just been changed elsewhere. Sign in again.")
        SignInLink.objects.filter(person=person).delete()
        record(person.id, "people", "changed their password")
    update_session_auth_hash(request, person)
    request.session.save()
    rights_changed(person.id)
    return person


def tokens(request: SignedIn) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        name = form.cleaned_data["name"]
        with transaction.atomic():
            token = new_token(request.user, name)
            record(request.user.id, "people", f"made the API token {name}")
        advice = "Whoever has this token can do all that you can. Send it in the header Authorization: Bearer TOKEN."
        return show_once(request, "Your new token", advice, [("", token)], reverse("tokens"))
    page = page_of(request, request.user.tokens.order_by("-id"))
    return render(request, "accounts/tokens.html", {"form": form, "page": page})


@require_POST
def revoke_token(request: SignedIn, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, id=token_id)
    with transaction.atomic():
        token.delete()
        record(request.user.id, "people", f"revoked the API token {token.name}")
    rights_changed(request.user.id)
    messages.success(request, f"The token {token.name} no longer works.")
    return redirect("tokens")
