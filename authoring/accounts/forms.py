import re
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from authoring.accounts.models import Person, SignOn, Team
from authoring.storage.encryption import encrypt


def new_password_field(label: str) -> forms.CharField:
    return forms.CharField(label=label, strip=False, max_length=1000, validators=[validate_password])


class WelcomeForm(forms.ModelForm):  # type: ignore[type-arg]
    new_password = new_password_field("Password")

    class Meta:
        model = Person
        fields = ["name"]

    def __init__(self, data: Any, person: Person) -> None:
        super().__init__(data, instance=person)
        self.fields["name"].disabled = person.pk is not None

    def person(self) -> Person:
        """Not yet saved."""
        person: Person = self.instance
        person.set_password(self.cleaned_data["new_password"])
        return person


class SignInForm(forms.Form):
    username = forms.CharField(label="Name", max_length=1000)
    password = forms.CharField(strip=False, max_length=1000)


class PasswordForm(forms.Form):
    current_password = forms.CharField(strip=False, max_length=1000, required=False)
    new_password = new_password_field("New password")


class TokenForm(forms.Form):
    name = forms.CharField(max_length=60)


class InviteForm(forms.Form):
    note = forms.CharField(label="Who it is for", required=False)
    days = forms.IntegerField(min_value=1, max_value=30)
    team = forms.ModelChoiceField(Team.objects.all(), required=False)

    def clean_note(self) -> list[str]:
        """One for each invite."""
        notes = [each.strip() for each in self.cleaned_data["note"].split(",") if each.strip()] or [""]
        if len(notes) > 50 or max(map(len, notes)) > 100:
            raise forms.ValidationError("Give at most 50 names of up to 100 characters, with commas between them.")
        return notes


class SignOnForm(forms.ModelForm):  # type: ignore[type-arg]
    client_secret = forms.CharField(max_length=2000, required=False)

    class Meta:
        model = SignOn
        fields = ["label", "issuer", "client_id", "domains"]

    def clean_domains(self) -> str:
        domains = [each.removeprefix("@") for each in self.cleaned_data["domains"].lower().replace(",", " ").split()]
        for domain in domains:
            if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", domain):
                raise forms.ValidationError(f'"{domain}" is not a domain such as example.com.')
        return " ".join(domains)

    def clean_client_secret(self) -> str:
        secret: str = self.cleaned_data["client_secret"]
        if secret:
            self.instance.encrypted_secret = encrypt(secret)
        elif "issuer" in self.changed_data:
            # The stored secret must not go to another provider.
            raise forms.ValidationError("Enter the secret that this provider gave you.")
        return secret
