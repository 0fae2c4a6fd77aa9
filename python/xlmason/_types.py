"""Names for type checkers. Nothing imports this at run time, which keeps the start quick."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from os import PathLike
from typing import Any, Protocol, TypeAlias

from ._errors import CellError


class Frame(Protocol):
    """A data frame or a table of Polars, pandas, PyArrow, DuckDB or the like."""

    def __arrow_c_stream__(self) -> object: ...


Scalar: TypeAlias = (
    str | float | bool | Decimal | datetime.date | datetime.time | datetime.timedelta | None
)
Value: TypeAlias = Scalar | CellError
Rows: TypeAlias = Iterable[Iterable[Value]]
Cell: TypeAlias = str | tuple[int, int]
Path: TypeAlias = str | PathLike[str]
Source: TypeAlias = Path | Frame | Sequence[Path | Frame]
Json: TypeAlias = dict[str, Any]
OnEvent: TypeAlias = Callable[[Json], object]
OnQuestion: TypeAlias = Callable[[Json], Mapping[str, Any] | str | None]
