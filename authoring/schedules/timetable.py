"""When a schedule is due: by a cron expression on a time zone's clock, or at an interval of elapsed time."""

import calendar
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from authoring.refusals import Refused

LONGEST_INTERVAL = 366 * 24 * 60
UNITS = {"day": 24 * 60, "hour": 60, "minute": 1}
WEEKDAYS = {str((number + 1) % 7): name for number, name in enumerate(calendar.day_name)}
MONTH_DAYS = {str(day): f"day {day}" for day in range(1, 29)} | {"L": "the last day"}
CRON_HELP = "Cron has five fields: minute, hour, day of the month, month and day of the week, as in 0 9 * * 1-5."


@cache
def zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def check_zone(name: str) -> None:
    if name not in zones():
        raise Refused(f'There is no time zone "{name}". Give a name such as Europe/Paris.')


@dataclass(frozen=True)
class Timetable:
    cron: str
    every_minutes: int | None
    time_zone: str
    since: datetime = field(compare=False)
    """An interval counts from here, so that late runs do not make it drift. Saving the same one keeps this."""

    def check(self) -> None:
        check_zone(self.time_zone)
        if self.every_minutes is not None:
            if not 1 <= self.every_minutes <= LONGEST_INTERVAL:
                raise Refused("An interval is between one minute and one year.")
            return
        # The library would take a sixth field as seconds.
        if len(self.cron.split()) != 5 or not self.cron.isascii():
            raise Refused(CRON_HELP)
        try:
            first = self.next_after(self.since)
        except (CronSimError, ValueError) as error:
            raise Refused(f"{error}. {CRON_HELP}") from error
        if first is None:
            raise Refused("That cron expression names a day that never comes.")

    def after(self, moment: datetime) -> Iterator[datetime]:
        """In UTC, since two times in one zone compare by their clocks, which repeat an hour each autumn."""
        moment = moment.astimezone(UTC)
        if self.every_minutes:
            step, since = timedelta(minutes=self.every_minutes), self.since.astimezone(UTC)
            yield from (since + step * count for count in itertools.count(max(0, (moment - since) // step) + 1))
        else:
            for local in CronSim(self.cron, moment.astimezone(ZoneInfo(self.time_zone))):
                if (due := local.astimezone(UTC)) > moment:
                    yield (moment := due)

    def next_after(self, moment: datetime) -> datetime | None:
        return next(self.after(moment), None)

    def next_three(self, moment: datetime) -> list[datetime]:
        return list(itertools.islice(self.after(moment), 3))

    def choices(self) -> dict[str, str]:
        """What a person would pick in the form to get this. `cron_of` is the way back."""
        if self.every_minutes:
            unit = next(unit for unit, minutes in UNITS.items() if self.every_minutes % minutes == 0)
            return {"repeat": "interval", "every": str(self.every_minutes // UNITS[unit]), "unit": unit}
        if found := re.fullmatch(r"(\d\d?) (\d\d?) (\S+) \* (\S+)", self.cron):
            minute, hour, day, weekday = found.groups()
            at = {"at": f"{int(hour):02}:{int(minute):02}"}
            if day == "*" and weekday in ("*", "1-5"):
                return at | {"repeat": "daily" if weekday == "*" else "weekdays"}
            if day == "*" and weekday in WEEKDAYS:
                return at | {"repeat": "weekly", "weekday": weekday}
            if day in MONTH_DAYS and weekday == "*":
                return at | {"repeat": "monthly", "day": day}
        return {"repeat": "cron", "cron": self.cron}

    def __str__(self) -> str:
        match self.choices():
            case {"every": every, "unit": unit}:
                return f"Every {unit}" if every == "1" else f"Every {every} {unit}s"
            case {"weekday": weekday, "at": at}:
                words = f"Every {WEEKDAYS[weekday]} at {at}"
            case {"day": day, "at": at}:
                words = f"On {MONTH_DAYS[day]} of each month at {at}"
            case {"repeat": repeat, "at": at}:
                words = f"Every {'day' if repeat == 'daily' else 'weekday'} at {at}"
            case _:
                words = f"Cron {self.cron}"
        return f"{words}, {self.time_zone.replace('_', ' ')}"


def cron_of(choices: dict[str, str]) -> str:
    days = {
        "daily": "* * *",
        "weekdays": "* * 1-5",
        "weekly": f"* * {choices.get('weekday')}",
        "monthly": f"{choices.get('day')} * *",
    }.get(choices.get("repeat", ""))
    if days is None:
        return " ".join(choices.get("cron", "").split())
    if not (at := re.fullmatch(r"(\d\d?):(\d\d)", choices.get("at", ""))):
        raise Refused("Give a time of day, such as 09:00.")
    return f"{int(at[2])} {int(at[1])} {days}"
