from __future__ import annotations

import os
from collections.abc import Mapping

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ._types import Frame, Path, Rows, Value


def arrow_stream(frame: Any) -> object:
    # pandas makes a range of any evenly spaced keys, and then leaves them out of the stream.
    if hasattr(type(frame), "set_axis"):
        index = frame.index
        if type(index).__name__ == "RangeIndex" and index.name is not None:
            frame = frame.set_axis(index.to_numpy()).rename_axis(index.name)
    return frame.__arrow_c_stream__()


class Writer(_core.Writer):
    """Writes a new workbook of plain values in little memory. Text never becomes a formula.

    Use it in a `with` block. The file appears when that ends, unless it ends with an exception.
    """

    __slots__ = ("_path",)

    def __init__(self, path: Path) -> None:
        self._path = os.fsencode(os.path.abspath(path))

    def add_sheet(self, name: str) -> None:
        """Rows go to the sheet that was added last. Without one, they start "Sheet1"."""
        self._add_sheet(name)

    def append(self, row: Iterable[Value]) -> None:
        self._append(row)

    def extend(self, data: Frame | Rows, *, header: bool = True) -> None:
        """Appends rows or a data frame. `header` says whether its column names come first."""
        if hasattr(data, "__arrow_c_stream__"):
            self._append_table(arrow_stream(data), header)
        else:
            for row in data:
                self._append(row)

    def close(self) -> None:
        """Writes the file."""
        self._save(self._path)

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None:
            self.close()


def write(path: Path, data: Frame | Rows | Mapping[str, Frame | Rows]) -> None:
    """Writes a data frame or rows as a new workbook. A dictionary gives a sheet for each name."""
    with Writer(path) as writer:
        for name, table in data.items() if isinstance(data, Mapping) else [("Sheet1", data)]:
            writer.add_sheet(name)
            writer.extend(table)
