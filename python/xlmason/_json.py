"""Arguments as the JSON that operations, tools and jobs take."""

from __future__ import annotations

import datetime
import json
import numbers
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def _plain(value: Any) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(days=1)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, numbers.Number):
        return float(value)  # type: ignore[arg-type]
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "__iter__") and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"an argument cannot be a {type(value).__name__}")


encode = json.JSONEncoder(default=_plain, allow_nan=False).encode
decode = json.loads


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def holds_date(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_date, value))
    return isinstance(value, datetime.date | datetime.time)


def time_format(values: Any) -> str | None:
    """The number format that shows the dates, times or durations among these."""
    values = values if isinstance(values, list) else [values]
    for kind, format in (
        (datetime.datetime, "yyyy-mm-dd hh:mm:ss"),
        (datetime.date, "yyyy-mm-dd"),
        (datetime.timedelta, "[h]:mm:ss"),
        (datetime.time, "hh:mm:ss"),
    ):
        if any(isinstance(value, kind) for value in values):
            return format
    return None
