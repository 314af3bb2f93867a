"""GKE's maintenance window, from fixed dates so that no clock reaches the output."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from bpgen.blueprint.gke import Day, Maintenance
from bpgen.units import HOUR, format_moment

# GKE wants this much open time in any run of this many days, in windows at least this long.
MIN_OPEN, PERIOD_DAYS, SHORTEST = 48 * HOUR, 32, 4 * HOUR

_WEEK: tuple[Day, ...] = get_args(Day)
_A_PAST_MONDAY = datetime(2025, 12, 1, tzinfo=UTC)
FREEZE_START = format_moment(_A_PAST_MONDAY)


def days(maintenance: Maintenance) -> list[Day]:
    return [day for day in _WEEK if day in maintenance.days]


def least_open(maintenance: Maintenance) -> int:
    """Seconds for which the window is open in the worst period."""
    return maintenance.seconds * min(
        sum(_WEEK[(first + offset) % 7] in maintenance.days for offset in range(PERIOD_DAYS))
        for first in range(7)
    )


def recurring_window(maintenance: Maintenance) -> dict[str, str]:
    hours, minutes = map(int, maintenance.start.split(":"))
    chosen = days(maintenance)
    start = _A_PAST_MONDAY + timedelta(days=_WEEK.index(chosen[0]), hours=hours, minutes=minutes)
    return {
        "start_time": format_moment(start),
        "end_time": format_moment(start + timedelta(seconds=maintenance.seconds)),
        "recurrence": f"FREQ=WEEKLY;BYDAY={','.join(day[:2].upper() for day in chosen)}",
    }
