"""Between the fields of the page and a `Plan`."""

from django.conf import settings
from django.http import QueryDict
from pydantic import ValidationError

from authoring.agents.presenting import given_params
from authoring.pages.forms import number_in
from authoring.refusals import Refused
from authoring.schedules.models import LONGEST_NAME, Schedule
from authoring.schedules.plans import LONGEST_WAIT, SchedulePlan
from authoring.schedules.timetable import CRON_HELP, MONTH_DAYS, UNITS, WEEKDAYS, cron_of
from runtime.spec.schema import AgentSpec

CHOICES = {
    "repeat": {
        "weekdays": "Every weekday",
        "daily": "Every day",
        "weekly": "Every week",
        "monthly": "Every month",
        "interval": "At an interval",
        "cron": "By a cron expression",
        "webhook": "When a webhook is called",
    },
    "weekday": WEEKDAYS,
    "day": {day: words.capitalize() for day, words in MONTH_DAYS.items()},
    "unit": {unit: f"{unit}s" for unit in reversed(UNITS)},
    "approval_wait_seconds": {"0": "Refuse at once"}
    | {
        str(minutes * 60): f"Wait in my inbox for {words}, then refuse"
        for minutes, words in ((15, "15 minutes"), (60, "an hour"), (480, "8 hours"), (1440, "a day"))
    },
    "missed": {"catch_up": "Catch up with one run", "skip": "Skip the missed runs"},
    "overlap": {"skip": "Skip the new run", "queue": "Start the new run after it", "allow": "Run both"},
}
UNUSED = {"at": "09:00", "weekday": "1", "day": "1", "every": "1", "unit": "hour", "cron": "0 9 * * 1-5"}


def blank(spec: AgentSpec | None, webhook: bool) -> dict[str, str]:
    # ADL's `defaultPrompt` is read as the last suggestion.
    starts_itself = spec and spec.suggestions and spec.metadata.get("promptMode") == "auto"
    return UNUSED | {
        "name": spec.name[:LONGEST_NAME] if spec else "",
        "message": spec.suggestions[-1].prompt if spec and starts_itself else "",
        "repeat": "webhook" if webhook else "weekdays",
        "time_zone": settings.TIME_ZONE,
        "overlap": "queue" if webhook else "skip",
        # Refused at once, a gate would end every run.
        "approval_wait_seconds": str(LONGEST_WAIT if spec and spec.has_gates else 0),
    }


def filled(schedule: Schedule) -> dict[str, str]:
    fields = {name: str(value) for name, value in SchedulePlan.of(schedule).model_dump().items() if value is not None}
    params = {f"param-{name}": str(v).lower() if isinstance(v, bool) else str(v) for name, v in schedule.params.items()}
    return fields | UNUSED | params | ({"repeat": "webhook"} if schedule.webhook else schedule.timetable.choices())


def timing(fields: QueryDict) -> tuple[str, int | None]:
    """The cron expression, or else the minutes of an interval."""
    if fields.get("repeat") == "webhook":
        return "", None
    if fields.get("repeat") != "interval":
        if not 0 < len(cron := cron_of({name: fields.get(name, "") for name in fields})) <= 200:
            raise Refused(CRON_HELP)
        return cron, None
    return "", number_in(fields, "every") * UNITS.get(fields.get("unit", ""), 0)


def plan_of(fields: QueryDict) -> SchedulePlan:
    cron, every_minutes = timing(fields)
    names = ("name", "message", "time_zone", "missed", "overlap")
    given = {name: fields.get(name, "").replace("\r\n", "\n") for name in names if name in fields}
    numbers = {name: fields[name] for name in ("version", "approval_wait_seconds") if fields.get(name)}
    when = {"cron": cron, "every_minutes": every_minutes, "webhook": fields.get("repeat") == "webhook"}
    try:
        return SchedulePlan.model_validate(given | numbers | when | {"params": given_params(fields)})
    except ValidationError as error:
        raise explain(error) from error


def explain(error: ValidationError) -> Refused:
    return Refused(" ".join(f"{str(each['loc'][0]).capitalize()}: {each['msg']}." for each in error.errors()))
