from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from authoring.accounts.forms import WelcomeForm
from authoring.accounts.tokens import find_link


@login_not_required
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link does not use it up, because chat apps open links to preview them."""
    link = find_link(token)
    form = WelcomeForm(request.POST or None, link.person) if link else None
    if link and form and form.is_valid():
        person = form.save(commit=False)
        with transaction.atomic():
            if unused := link.delete()[0]:
                person.save()
        if unused:
            login(request, person)
            return redirect("home" if link.person else "model")
        form = None
    return render(request, "accounts/welcome.html", {"form": form}, status=200 if form else 410)
