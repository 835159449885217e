from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from authoring.installation.models import ModelPrice

ADDRESS = RegexValidator(r"^https?://[\w.:\[\]-]+(/\S*)?\Z", "Give an address that starts with http:// or https://.")


def per_million(usd: Decimal) -> None:
    if 0 < usd < Decimal("0.001"):
        raise forms.ValidationError("That looks like the price of one token. Give the price of a million.")


class PriceForm(forms.Form):
    model = forms.CharField(max_length=200)
    input_usd = forms.DecimalField(min_value=0, max_digits=12, decimal_places=6, validators=[per_million])
    output_usd = forms.DecimalField(min_value=0, max_digits=12, decimal_places=6, validators=[per_million])

    def price(self) -> ModelPrice | None:
        fields = {name: self.cleaned_data[name] for name in PriceForm.base_fields}
        return None if None in fields.values() else ModelPrice(**fields)


class KeyForm(PriceForm):
    provider = forms.ChoiceField(choices=[("anthropic", "Anthropic"), ("openai", "OpenAI-compatible")])
    key = forms.CharField(validators=[RegexValidator(r"^[!-~]+\Z", "A key has no spaces or accented letters.")])
    base_url = forms.CharField(required=False, validators=[ADDRESS])

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields["input_usd"].required = self.fields["output_usd"].required = False


class OllamaForm(forms.Form):
    address = forms.CharField(validators=[ADDRESS])
    model = forms.CharField(required=False)
    guided = forms.BooleanField(required=False)
