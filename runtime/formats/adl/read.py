"""nui's Agent Definition Language, in all three of the generations that call themselves 1.0."""

from runtime.formats.adl import approvals, assets, harness, steps
from runtime.formats.adl.values import as_written, choice, slug, text
from runtime.spec.evals import KEYS
from runtime.spec.orchestration import seconds_in
from runtime.spec.resolver import PLAIN_PROMPT
from runtime.spec.translation import Section, Translation

DEVCONTAINER_EVAL_SECONDS = 300


def read(out: Translation, top: Section) -> None:
    _identity(out, top)
    settings = top.section("harness")
    kind = harness.read(out, top, settings)
    assets.read(out, top)
    approvals.read(out, top, settings)
    steps.read(out, top)
    _constraints(out, top.section("constraints"))
    _first_messages(out, top)
    for index, case in enumerate(top.sections("evals")):
        _eval(out, case, index, kind)
    if top.get("schedule"):
        top.report("warning", "schedule", "The agent runs when someone starts it, and not on this schedule.")
    top.keep("version", "tags", "kind", "schedule", "internal", "workingDirInput")
    settings.finish()
    top.finish()


def _identity(out: Translation, top: Section) -> None:
    if (version := top.get("adl", str, int, float)) is not None and str(version) not in ("1", "1.0"):
        top.report("warning", "adl", f'Version "{version}" is unknown, so the file is read as 1.0.')
    key = "id" if text(top, "id") else "name"
    given, title = text(top, "id"), text(top, "name")
    if not (given or title):
        top.report("error", "id", 'Give the agent an "id" or a "name".')
    top.put(key, ("name",), name := slug(given or title, 100) or "agent")
    if name != (given or title):
        out.written["name"] = given or title
        out.mapped.append(f'Its name here is "{name}".')
    if title and title != name:
        top.keep("name")
    top.copy("description", through=lambda _: as_written(top, "description"))
    prompt = top.get("systemPrompt", str) or ""
    top.put("systemPrompt", ("prompt",), prompt if prompt.strip() else PLAIN_PROMPT)
    if not prompt.strip():
        out.mapped.append(f'It has no systemPrompt, so its prompt is "{PLAIN_PROMPT}"')


def _constraints(out: Translation, limits: Section) -> None:
    if timeout := limits.get("timeout", str, int):
        try:
            seconds = seconds_in(timeout) if isinstance(timeout, str) else timeout
            limits.put("timeout", ("executor", "timeout_seconds"), seconds)
            out.mapped.append(f"The timeout of {timeout} limits each turn.")
        except ValueError as error:
            limits.report("error", "timeout", f"{str(error).capitalize()}.")
    if (retries := limits.get("retries", int)) is not None:
        limits.put("retries", ("executor", "retry_on_error"), retries > 0)
        out.mapped.append(f"A model call that fails is {'' if retries > 0 else 'not '}tried again.")
    if tokens := limits.get("maxTokens", int):
        limits.put("maxTokens", ("executor", "max_turn_tokens"), tokens)
        out.mapped.append(f"No model call starts once a turn has used {tokens:,} tokens.")
    if most := limits.get("maxConcurrency", int):
        limits.report("needs", "maxConcurrency", f"Nothing would keep it to {most} at a time.")
    limits.finish()


def _first_messages(out: Translation, top: Section) -> None:
    for index, suggestion in enumerate(top.sections("promptSuggestions")):
        prompt = text(suggestion, "prompt") or text(suggestion, "title")
        offered = {"title": text(suggestion, "title") or prompt[:60], "prompt": prompt}
        out.put(("suggestions", index), offered, suggestion.origin)
        suggestion.keep("icon")
        suggestion.finish()
    if prompt := text(top, "defaultPrompt"):
        place = ("suggestions", len(out.data.get("suggestions", ())))
        top.put("defaultPrompt", place, {"title": " ".join(prompt.split())[:200], "prompt": prompt})
        out.mapped.append("defaultPrompt is offered as a first message.")
    if choice(top, "promptMode", ("user", "auto")) == "auto":
        top.report("warning", "promptMode", "A conversation does not start by itself. It waits for a first message.")
    top.keep("promptMode")


def _eval(out: Translation, case: Section, index: int, harness_type: str) -> None:
    here = ("evals", index)
    out.put(here, {}, case.origin)
    for key in ("name", "description", "input", "tags"):
        if value := as_written(case, key):
            case.put(key, (*here, key), value)
    if case.get("disabled", bool):
        case.put("disabled", (*here, "disabled"), True)
    if folder := case.get("workingDir"):
        case.put("workingDir", (*here, "working_dir"), folder)
    if seconds := case.get("timeout") or (DEVCONTAINER_EVAL_SECONDS if harness_type == "devcontainer" else None):
        case.put("timeout", (*here, "timeout"), seconds)
    for turn, message in enumerate(case.sections("messages")):
        said = {key: as_written(message, key) for key in ("role", "content")}
        out.put((*here, "messages", turn), said, message.origin)
        message.finish()
    expect = case.section("expect")
    if any(value not in (None, "") for value in expect.values.values()):
        used = ("type", *next((keys for kind, keys in KEYS.items() if kind == expect.get("type")), ()))
        case.put("expect", (*here, "expect", 0), {key: as_written(expect, key) for key in used if key in expect})
        expect.keep(*(key for key in ("value", "criteria") if key not in used))
        expect.finish()
    case.finish()
