import re
import shlex
from dataclasses import asdict
from typing import Any, Self

from django import forms

from runtime.spec.base import VARIABLE
from runtime.spec.editing.edits import Choices, choices_of
from runtime.spec.schema import NAME, AgentSpec

NO_SCHEME = re.compile(r"\w[\w.-]*(:\d+|\.[a-z]+/)")
LISTS = ("write_paths", "write_files", "rules")


class AgentForm(forms.Form):
    base = forms.IntegerField(min_value=1, max_value=2**31 - 1)
    name = forms.CharField()
    description = forms.CharField(required=False)
    prompt = forms.CharField()
    read = forms.BooleanField(required=False)
    write_paths = forms.CharField(required=False)
    write_files = forms.CharField(required=False)
    shell = forms.BooleanField(required=False)
    network = forms.BooleanField(required=False)
    web_fetch = forms.BooleanField(required=False)
    web_search = forms.BooleanField(required=False)
    timers = forms.BooleanField(required=False)
    rules = forms.CharField(required=False)
    model_tier = forms.TypedChoiceField(
        choices=[("fast", "Fast"), ("standard", "Standard"), ("deep", "Deep")], required=False, empty_value="standard"
    )
    ask_first = forms.BooleanField(required=False)
    max_cost_usd = forms.FloatField(required=False, min_value=0)

    def __init__(self, *given: Any, spec: AgentSpec | None, **options: Any) -> None:
        super().__init__(*given, **options)
        self.runs_steps = bool(spec and spec.runs_steps)
        self.named_model = spec.executor.model if spec else None
        self.fields["prompt"].required = not self.runs_steps

    @classmethod
    def showing(cls, spec: AgentSpec, version: int) -> Self:
        choices = choices_of(spec)
        lines = {name: "\n".join(getattr(choices, name)) for name in LISTS}
        return cls(initial=asdict(choices) | lines | {"base": version}, spec=spec)

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("network") and not self.cleaned_data.get("shell"):
            self.add_error("network", "This is for commands. Allow those too, or let it read web pages instead.")
        return super().clean()

    def choices(self) -> Choices:
        fields = {name: value for name, value in self.cleaned_data.items() if name != "base"}
        for name in LISTS:
            fields[name] = tuple(path.strip() for path in fields[name].splitlines() if path.strip())
        for name in ("description", "prompt"):
            fields[name] = fields[name].replace("\r\n", "\n")
        return Choices(**fields)


class ServerForm(forms.Form):
    name = forms.RegexField(
        NAME,
        label="Name",
        strip=True,
        max_length=100,
        error_messages={"invalid": 'Use letters, digits, "_" and "-".'},
    )
    address = forms.CharField(label="Address or command", max_length=2000)
    secret = forms.RegexField(
        r"^[A-Z][A-Z0-9_]*$",
        label="Secret",
        required=False,
        strip=True,
        max_length=100,
        error_messages={"invalid": "Give a name such as GITHUB_TOKEN. You are asked for its value next."},
    )

    def clean_address(self) -> list[str]:
        if NO_SCHEME.match(address := self.cleaned_data["address"]):
            raise forms.ValidationError("Start an address with https:// or http://.")
        if VARIABLE.search(address):
            raise forms.ValidationError("A secret is not filled in here. Give its name below.")
        try:
            return shlex.split(address)
        except ValueError as error:
            raise forms.ValidationError("A quote in it is not closed.") from error

    def server(self) -> dict[str, object]:
        (first, *rest), secret = self.cleaned_data["address"], self.cleaned_data["secret"]
        if "://" in first:
            given = {"url": " ".join([first, *rest]), "headers": secret and {"Authorization": f"Bearer ${{{secret}}}"}}
        else:
            given = {"command": first, "args": rest, "env": secret and {secret: f"${{{secret}}}"}}
        return {"type": "mcp"} | {key: value for key, value in given.items() if value}
