import re
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from authoring.installation.models import ModelPrice
from runtime.models.allowed import AT
from runtime.models.provider import DEFAULT_URLS

ADDRESS = RegexValidator(r"^https?://[\w.:\[\]-]+(/\S*)?\Z", "Give an address that starts with http:// or https://.")
KEY = RegexValidator(r"^[!-~]+\Z", "A key has no spaces or accented letters.")
NAME = RegexValidator(r"^\w[\w.-]*\Z", "Use letters, digits and . - _ with no spaces.")
KINDS = {"anthropic": "Anthropic", "openai": "OpenAI or compatible", "ollama": "Ollama"}
DEAREST_USD = 100_000
SEARCHES = {"": "None", "brave": "Brave", "tavily": "Tavily", "searxng": "SearXNG"}


def per_million(usd: Decimal) -> None:
    if 0 < usd < Decimal("0.001"):
        raise forms.ValidationError("That looks like the price of one token. Give the price of a million.")
    if usd > DEAREST_USD:
        raise forms.ValidationError("That is far more than any model costs. Give the dollars for a million tokens.")


class PriceForm(forms.Form):
    model = forms.CharField(max_length=200)
    input_usd = forms.DecimalField(
        label="Input price", min_value=0, max_digits=12, decimal_places=6, validators=[per_million]
    )
    output_usd = forms.DecimalField(
        label="Output price", min_value=0, max_digits=12, decimal_places=6, validators=[per_million]
    )

    def price(self) -> ModelPrice | None:
        fields = {name: self.cleaned_data[name] for name in PriceForm.base_fields}
        return None if None in fields.values() else ModelPrice(**fields)


class KeyForm(PriceForm):
    provider = forms.ChoiceField(choices=[("anthropic", "Anthropic"), ("openai", "OpenAI-compatible")])
    key = forms.CharField(validators=[KEY])
    base_url = forms.CharField(label="Address", required=False, validators=[ADDRESS])

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields["input_usd"].required = self.fields["output_usd"].required = False


class OllamaForm(forms.Form):
    address = forms.CharField(validators=[ADDRESS])
    model = forms.CharField(required=False)
    guided = forms.BooleanField(required=False)


class NameForm(forms.Form):
    name = forms.CharField(max_length=60, validators=[NAME])


class NewKeyForm(NameForm):
    key = forms.CharField(validators=[KEY])


class ProviderForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS)
    name = forms.CharField(required=False, max_length=60, validators=[NAME])
    address = forms.CharField(required=False, validators=[ADDRESS])
    key = forms.CharField(required=False, validators=[KEY])

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        if given["name"] in (*KINDS, "local"):
            self.add_error("name", "That name is Greenroom's own. Leave the name empty, or choose another.")
        elif given["kind"] == "ollama":
            address = given["address"].rstrip("/").removesuffix("/v1") or "http://127.0.0.1:11434"
            given["address"] = f"{address}/v1"
        elif not given["address"] and not given["key"]:
            self.add_error("key", "Give a key, or the address of a service that needs none.")
        else:
            given["address"] = given["address"] or DEFAULT_URLS[given["kind"]]


class TiersForm(forms.Form):
    fast = forms.CharField(required=False, max_length=200)
    standard = forms.CharField(required=False, max_length=200)
    deep = forms.CharField(required=False, max_length=200)


class AllowedForm(forms.Form):
    models = forms.CharField(required=False, max_length=20_000)

    def clean_models(self) -> list[str]:
        entries = [" ".join(line.split()) for line in self.cleaned_data["models"].splitlines() if line.strip()]
        for entry in entries:
            model, _, address = entry.partition(AT)
            if " " in model or "," in model or (address and not re.match(ADDRESS.regex, address)):
                raise forms.ValidationError(f'"{entry}" is not one model. Write MODEL, or MODEL at https://ADDRESS.')
        return list(dict.fromkeys(entries))


class SearchForm(forms.Form):
    service = forms.ChoiceField(choices=SEARCHES, required=False)
    address = forms.CharField(required=False, validators=[ADDRESS])
    key = forms.CharField(required=False, validators=[KEY])
