from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from authoring.accounts.models import Person


class WelcomeForm(forms.ModelForm):  # type: ignore[type-arg]
    new_password = forms.CharField(strip=False, max_length=1000, validators=[validate_password])

    class Meta:
        model = Person
        fields = ["name"]

    def __init__(self, data: Any, person: Person | None) -> None:
        super().__init__(data, instance=person or Person(is_admin=True))
        self.fields["name"].disabled = person is not None

    def save(self, commit: bool = True) -> Any:
        self.instance.set_password(self.cleaned_data["new_password"])
        return super().save(commit)
