"""Open, change, calculate and save Excel workbooks without damaging them.

`xlmason help python` prints the manual.
"""

from ._book import Book, Sheet, Table, new, open
from ._core import VERSION
from ._errors import (
    CellError,
    Error,
    InputError,
    LimitError,
    ModelError,
    NoSuchSheetError,
    RefusedError,
    UsageError,
    WriteError,
)
from ._jobs import Tools, ask, edit, fill, fix, make
from ._writer import Writer, write

__version__ = VERSION
__all__ = [
    "Book",
    "CellError",
    "Error",
    "InputError",
    "LimitError",
    "ModelError",
    "NoSuchSheetError",
    "RefusedError",
    "Sheet",
    "Table",
    "Tools",
    "UsageError",
    "WriteError",
    "Writer",
    "ask",
    "edit",
    "fill",
    "fix",
    "make",
    "new",
    "open",
    "write",
]
