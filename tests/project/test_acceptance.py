"""The independent acceptance checks, where the shared material is present."""

import os
import subprocess
import sys

import pytest
from conftest import BINARY, SHARED

CHECKS = [
    "agent",
    "calc --need 0.995",  # In one workbook, RATE finds rates at which Excel gives up.
    "faults",
    "findings",
    "legacy",
    "limits",
    "match",
    "mcp_stdio",
    "pages",
    "pivots --need 0.96",  # One workbook has calculated items, which are left to Excel.
    "rejections",
    "released",
    "rules",
    "structure",
    "templates",
    "wild",
]


@pytest.mark.optimised_only
@pytest.mark.parametrize("check", CHECKS)
def test_check_holds(corpus, check):
    name, *options = check.split()
    done = subprocess.run(
        [sys.executable, "-B", SHARED / "accept" / f"{name}.py", *options],
        env={**os.environ, "XLMASON": str(BINARY)},
        capture_output=True,
        text=True,
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
