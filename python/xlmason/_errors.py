from __future__ import annotations

import enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Error(Exception):
    """Its message says what went wrong, and how to mend it."""


class UsageError(Error, ValueError):
    """A wrong argument, address, name or formula."""


class NoSuchSheetError(UsageError, KeyError):
    """The message lists the sheets that there are."""

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(Error):
    """A file that cannot be read or understood."""


class LimitError(Error):
    """Something past one of Excel's limits, or xlmason's."""


class RefusedError(Error):
    """It would lose or damage something, or a job has stored nothing."""

    questions: Sequence[dict[str, Any]] = ()
    """Those that a fill has left open."""


class WriteError(Error, OSError):
    """A file that cannot be written."""


class ModelError(Error):
    """A job's model server failed."""


class CellError(enum.Enum):
    """An error value in a cell. It is neither a string nor an exception."""

    NULL = "#NULL!"
    DIV0 = "#DIV/0!"
    VALUE = "#VALUE!"
    REF = "#REF!"
    NAME = "#NAME?"
    NUM = "#NUM!"
    NA = "#N/A"
    GETTING_DATA = "#GETTING_DATA"
    SPILL = "#SPILL!"
    CONNECT = "#CONNECT!"
    BLOCKED = "#BLOCKED!"
    UNKNOWN = "#UNKNOWN!"
    FIELD = "#FIELD!"
    CALC = "#CALC!"
    PICTURE = "[picture]"
    """A picture that is placed in the cell. Formulas take it for #VALUE!."""

    def __str__(self) -> str:
        return self.value
