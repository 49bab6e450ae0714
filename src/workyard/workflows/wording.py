"""A trigger in plain words."""

from calendar import day_name, month_name
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise

from cronsim import CronSim

from workyard.words import counted
from workyard.workflows.triggers import CronTrigger, IntervalTrigger, OnceTrigger, Trigger, zone_of

MAX_TIMES_LISTED = 4

_UNITS = {"week": 7 * 24 * 60, "day": 24 * 60, "hour": 60, "minute": 1}
_NTH = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", CronSim.LAST: "last"}
_LAST_DAYS = {CronSim.LAST: "last day", CronSim.LAST_WEEKDAY: "last weekday"}


def in_words(trigger: Trigger) -> str:
    """Such as `Every weekday at 09:00 (New York time)`."""
    match trigger:
        case OnceTrigger(zone=zone):
            at = trigger.at.astimezone(zone_of(trigger))
            return f"Once, on {at:%A} {at.day} {at:%B %Y at %H:%M} ({_zone(zone)})"
        case IntervalTrigger(minutes=minutes):
            unit = next(unit for unit, length in _UNITS.items() if minutes % length == 0)
            return f"Every {_several(minutes // _UNITS[unit], unit)}"
        case CronTrigger(expression=expression, zone=zone):
            words, anywhere = _cron(expression)
            return words[0].upper() + words[1:] + ("" if anywhere else f" ({_zone(zone)})")
    return "When its webhook is called"


@lru_cache(maxsize=1024)
def _cron(expression: str) -> tuple[str, bool]:
    """And whether that is true in every zone."""
    cron = CronSim(expression, datetime.min.replace(tzinfo=UTC))
    minutes, hours, days = sorted(cron.minutes), sorted(cron.hours), _days(cron)
    on = "" if days == "every day" else f", {days}"
    if len(minutes) * len(hours) <= MAX_TIMES_LISTED:
        times = _listed([f"{hour:02}:{minute:02}" for hour in hours for minute in minutes])
        return f"{days} at {times}", False
    span = f" from {hours[0]:02}:{minutes[0]:02} to {hours[-1]:02}:{minutes[-1]:02}"
    hour_step, minute_step = _step(hours), _step(minutes)
    all_day = hour_step is not None and hour_step * len(hours) == 24 and hours[0] == 0
    if hour_step and len(minutes) == 1:
        past = f" at {minutes[0]} past" if minutes[0] else ", on the hour"
        return f"every {_several(hour_step, 'hour')}{past if all_day else span}{on}", False
    whole_hours = minute_step is not None and minute_step * len(minutes) == 60 and minutes[0] == 0
    if minute_step and whole_hours and (hour_step == 1 or len(hours) == 1):
        every = f"every {_several(minute_step, 'minute')}"
        return every + ("" if all_day else span) + on, all_day and not on
    which = "every hour" if len(hours) == 24 else f"hour{'s' * (len(hours) > 1)} {_runs(hours)}"
    return f"at minute{'s' * (len(minutes) > 1)} {_runs(minutes)} of {which}{on}", False


def _days(cron: CronSim) -> str:
    months = None if len(cron.months) == 12 else _runs(sorted(cron.months), [*month_name])
    of, during = f" of {months or 'every month'}", f" in {months}" if months else ""
    weekly = sorted({(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)})
    nth = sorted({((day[0] - 1) % 7, day[1]) for day in cron.weekdays if isinstance(day, tuple)})
    any_date, any_weekday = cron.days >= set(range(1, 32)), len(weekly) == 7
    if (any_date and any_weekday) if cron.day_and else (any_date or any_weekday):
        return f"every day{during}"
    named = "weekday" if weekly == [0, 1, 2, 3, 4] else _runs(weekly, [*day_name])
    nths = _listed([f"the {_NTH[n]} {day_name[day]}" for day, n in nth])
    weekdays = " and ".join([f"every {named}{during}"] * bool(weekly) + [f"on {nths}{of}"] * bool(nth))
    numbered = _runs(sorted(day for day in cron.days if day > 0), [_ordinal(day) for day in range(32)])
    parts = [numbered] * bool(numbered) + [words for day, words in _LAST_DAYS.items() if day in cron.days]
    dates = f"on the {' and the '.join(parts)}{of}"
    if any_date or any_weekday:
        return weekdays if any_date else dates
    return f"{weekdays}, if that falls {dates}," if cron.day_and else f"{dates}, and {weekdays},"


def _step(numbers: Sequence[int]) -> int | None:
    gaps = {later - earlier for earlier, later in pairwise(numbers)}
    return gaps.pop() if len(gaps) == 1 else None


def _runs(numbers: Collection[int], names: Sequence[str] = tuple(map(str, range(60)))) -> str:
    """Three or more in a row are given as a range."""
    runs: list[list[int]] = []
    for number in numbers:
        if number - 1 not in numbers:
            runs.append([])
        runs[-1].append(number)
    ranges = ([f"{names[r[0]]} to {names[r[-1]]}"] if r[2:] else [names[n] for n in r] for r in runs)
    return _listed([words for each in ranges for words in each])


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _ordinal(day: int) -> str:
    return f"{day}{'th' if day in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def _several(number: int, unit: str) -> str:
    return unit if number == 1 else counted(number, unit)


def _zone(zone: str) -> str:
    area, _, city = zone.rpartition("/")
    return zone if area in ("", "Etc") else f"{city.replace('_', ' ')} time"
