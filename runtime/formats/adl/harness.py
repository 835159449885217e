"""An ADL harness: the model and its key, the tools that the harness brings, and its variables."""

import re

from runtime.formats.adl.values import choice, text, words
from runtime.formats.credentials import CREDENTIAL
from runtime.harnesses.outside.kinds import CONTAINERS
from runtime.models.catalog import maker_of
from runtime.models.provider import DEFAULT_URLS
from runtime.spec.base import VARIABLE
from runtime.spec.os_env import is_reserved
from runtime.spec.problems import did_you_mean
from runtime.spec.translation import MAY_RESTRICT, Section, Translation

CLIS = {"claude-code": "claude-sdk", "pi": "pi", "codex": "codex", "opencode": "opencode", "antigravity": "antigravity"}
REQUIRED = {"docker": ("image", "containerPort"), "remote": ("host", "port"), "devcontainer": ("innerHarness",)}
PLACES = {"image": "image", "containerPort": "port", "host": "host", "port": "port", "innerHarness": "inner_harness"}
"""The executor's key for each of ADL's."""
TAKEN = REQUIRED | {"devcontainer": ("innerHarness", "image", "containerPort")}
WITH_WORKSPACE = (*CLIS, *CONTAINERS)
TYPES = (*CLIS, "api", *REQUIRED)
EXTENSION = re.compile(r"ext:[^/]+/.+")
TIERS = {"haiku": "fast", "sonnet": "standard", "opus": "deep"}
# These speak OpenAI's dialect, each at its own address.
GATEWAYS = {
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "openrouter": "https://openrouter.ai/api/v1",
}
LOCAL_OLLAMA = re.compile(r"http://(localhost|127\.0\.0\.1):11434(/v1)?")

Variables = dict[str, Section]
"""The `env` block that sets each name."""


def read(out: Translation, top: Section, harness: Section) -> str:
    """Gives the harness's type."""
    kind = text(harness, "type") or "claude-code"
    out.written["harness"] = kind
    if "/" in kind and not kind.startswith("ext:"):
        kind = f"ext:{kind}"
    if kind not in TYPES and not EXTENSION.fullmatch(kind):
        harness.report("error", "type", f'Unknown harness "{kind}". {did_you_mean(kind, TYPES)}')
        kind = "api"
    harness.put("type", ("executor", "harness"), CLIS.get(kind, kind))
    if kind == "claude-code":
        out.mapped.append('The harness claude-code is called "claude-sdk" here.')
    for key in REQUIRED.get(kind, ()):
        if not harness.get(key, str, int):
            harness.report("error", key, f'A {kind} harness needs "{key}".')
    _place(harness, kind)
    if harness.get("disableTools", bool):
        harness.put("disableTools", ("allowed_tools",), [])
        out.mapped.append("disableTools leaves it no tools.")
    _allowed(out, top, kind)
    _sandbox(out, harness, kind)
    variables = {name: env for env in (top.section("env"), harness.section("env")) for name in env.values}
    _model(out, harness, variables)
    for name, env in variables.items():
        _variable(out, env, name)
    return kind


def _place(harness: Section, kind: str) -> None:
    """Where a harness that Greenroom does not meter is found."""
    inner = choice(harness, "innerHarness", [name for name in CLIS if name != "antigravity"])
    for key in (taken := TAKEN.get(kind, ())):
        if value := inner if key == "innerHarness" else harness.get(key, str, int):
            is_number = PLACES[key] == "port" and re.fullmatch(r"[0-9]{1,5}", str(value))
            harness.put(key, ("executor", PLACES[key]), int(value) if is_number else value)
    harness.keep(*(key for key in PLACES if key not in taken))


def _allowed(out: Translation, top: Section, kind: str) -> None:
    if not (names := words(top, "allowedHarnesses")):
        return
    known = [*CLIS, "api"]
    for index, name in enumerate(names):
        if name not in known:
            message = f'"{name}" cannot be listed here. {did_you_mean(name, known)}'
            out.report("error", top.origin.at("allowedHarnesses", index), message)
    listed = (kind, *(name for name in names if name in known))
    allowed = list(dict.fromkeys(CLIS.get(name, name) for name in listed))
    top.put("allowedHarnesses", ("allowed_harnesses",), allowed)
    out.mapped.append(f"It may run only on {', '.join(allowed)}.")


def _sandbox(out: Translation, harness: Section, kind: str) -> None:
    sandbox = choice(harness, "sandbox", ("none", "bubblewrap", "docker"))
    if kind not in WITH_WORKSPACE or out.data.get("allowed_tools") == []:
        harness.keep("sandbox", "workingDir")
        return
    opts_out = sandbox == "none" and kind in CLIS
    harness.put("sandbox", ("os_env", "sandbox"), {"type": "none"} if opts_out else {"write_paths": ["."]})
    harness.put("sandbox", ("os_env", "sandbox", "allow_network"), False)
    if folder := text(harness, "workingDir"):
        harness.put("workingDir", ("os_env", "cwd"), folder)
    if kind in CONTAINERS:
        out.mapped.append("Its container can change the workspace, and has no network until os_env allows it.")
        return
    out.mapped.append(f"The file and shell tools of {kind} work in a sandbox: on the workspace, with no network.")
    if sandbox == "docker":
        harness.report("warning", "sandbox", "It runs in Greenroom's sandbox, and not in a Docker container.")


def _model(out: Translation, harness: Section, variables: Variables) -> None:
    """Takes the variables that choose the model's address and key."""
    model = text(harness, "model")
    provider = choice(harness, "provider", (*DEFAULT_URLS, *GATEWAYS, "ollama"))
    if model:
        out.written["model"] = model
    if model in TIERS and provider in (None, "anthropic"):
        harness.put("model", ("executor", "model_tier"), TIERS[model])
        out.mapped.append(f'The model "{model}" is this installation\'s {TIERS[model]} model.')
        model = ""
    elif model:
        prefix = "openai/" if provider in GATEWAYS else f"{provider}/" if provider else ""
        harness.put(
            "model", ("executor", "model"), prefix + (model if provider in GATEWAYS else model.removeprefix(prefix))
        )
    elif provider:
        message = f"No model is named, so it would use this installation's, which may not be {provider}'s."
        harness.report("warning" if provider in DEFAULT_URLS else "needs", "provider", message)

    maker = provider or (
        maker_of(model)[0] if model else "openai" if out.written["harness"] == "codex" else "anthropic"
    )
    url, url_from, url_key = text(harness, "baseUrl"), harness, "baseUrl"
    if not url and (name := f"{maker.upper()}_BASE_URL") in variables:
        url_from, url_key = variables.pop(name), name
        url = text(url_from, name)
    url = url.rstrip("/") or GATEWAYS.get(maker, "")
    if url == DEFAULT_URLS.get(maker) or (maker == "ollama" and LOCAL_OLLAMA.fullmatch(url)):
        url = ""
    secret = text(harness, "apiKeyEnv") or f"{maker.upper()}_API_KEY"
    has_own_key = bool(text(harness, "apiKeyEnv")) or secret in variables
    if secret in variables:
        secret = _secret_for(variables.pop(secret), secret)
    if not (url or has_own_key):
        return
    if not VARIABLE.fullmatch(f"${{{secret}}}"):
        harness.report("error", "apiKeyEnv", "Give the name of a variable, such as TEAM_API_KEY, and not the key.")
    elif maker == "ollama":
        url_from.report("needs", url_key, "It would use this installation's Ollama, not an address or key of its own.")
    elif "$" in url:
        url_from.report("needs", url_key, "A variable is not filled in here, so this address would not be used.")
    elif not model:
        harness.report("needs", "model", "Its own key or address would not be used. Give the model's full id.")
    else:
        auth = {"type": "api_key", "api_key": f"${{{secret}}}"}
        harness.put("apiKeyEnv", ("executor", "auth"), auth)
        if url:
            url_from.put(url_key, ("executor", "auth", "base_url"), url)
        out.mapped.append(f"The model is called {f'at {url} ' if url else ''}with your secret {secret}.")


def _secret_for(env: Section, name: str) -> str:
    if found := VARIABLE.fullmatch(text(env, name)):
        return found[1]
    env.report(
        "warning", name, f"This value is not used, as all who see the file see it. Store it as the secret {name}."
    )
    return name


def _variable(out: Translation, env: Section, name: str) -> None:
    value = str(env.get(name, str, int, float, bool))
    is_secret = VARIABLE.fullmatch(value) or CREDENTIAL.search(name)
    if is_secret and "os_env" not in out.data:
        env.report("warning", name, f"Greenroom runs no commands for this agent, so nothing gets {name}.")
    elif is_secret and not is_reserved(name):
        secret = _secret_for(env, name)
        passed = out.data["os_env"]["sandbox"].get("env_passthrough", [])
        env.put(name, ("os_env", "sandbox", "env_passthrough", len(passed)), secret)
        out.mapped.append(f"Its commands get your secret {secret}.")
        if secret != name:
            env.report("warning", name, f"Commands get this secret under its own name, {secret}, and not as {name}.")
    elif VARIABLE.search(value) or MAY_RESTRICT.search(name.lower()) or re.search("_(proxy|base_url)$", name.lower()):
        env.report("needs", name, f"{name} would not be set, and it may be a restriction or a credential.")
    else:
        env.report("warning", name, f"Commands get only secrets, so {name} is not set. It is kept as metadata.")
        env.keep(name)
