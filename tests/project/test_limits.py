"""Extreme input works, or is refused by name."""

import re
import resource
import struct

import pytest
from conftest import PROJECT
from raw import SHEET, worksheet, write_raw

UNITS = {"": 1, "%": 1, " MiB": 1 << 20, " GiB": 1 << 30}


def test_page_states_every_limit():
    header = (PROJECT / "src/base/limits.h").read_text()
    defined = re.findall(r"^#define \w+ +(?:\(\(size_t\))?([\de]+)(?: << (\d+))?", header, re.M)
    assert len(defined) == header.count("#define")
    page = (PROJECT / "docs/limits.md").read_text()
    stated = re.findall(r"\| ([\d,]+)(|%| MiB| GiB) \|$", page, re.M)
    assert sorted(int(n.replace(",", "")) * UNITS[unit] for n, unit in stated) == sorted(
        int(float(n)) << int(shift or 0) for n, shift in defined
    )


def test_zip_bomb_is_refused_before_unpacking(xlmason):
    path = xlmason.folder / "a.xlsx"
    write_raw(path, worksheet(""))
    content = bytearray(path.read_bytes())
    directory_entry, local_entry = content.rindex(SHEET.encode()), content.index(SHEET.encode())
    for size_at in (directory_entry - 22, local_entry - 8):
        struct.pack_into("<I", content, size_at, 3 << 30)
    path.write_bytes(content)
    assert "limit of 200 times its size" in xlmason("read", "a.xlsx", status=2).stderr


def cells(count, inner):
    return f"<row>{f'<c>{inner}</c>' * count}</row>"


HUNGRY = {
    "cells": lambda: (worksheet(f"<row>{'<c/>' * 16000}</row>" * 1000), ""),
    "strings": lambda: (worksheet(cells(1, "<v>1</v>")), "<si/>" * 12_000_000),
    "elements": lambda: (worksheet("", after=f"<extLst>{'<a/>' * 4_000_000}</extLst>"), ""),
    "an array": lambda: (worksheet(cells(1, "<f>SUM(_xlfn.SEQUENCE(1000000,30))</f>")), ""),
    "an array's cells": lambda: (worksheet(cells(1, '<f t="array" ref="A1:Z1000000">1</f>')), ""),
    "texts": lambda: (worksheet(cells(16000, '<f>REPT(COLUMN()&amp;"xxxxx",3000)</f>')), ""),
}


@pytest.mark.optimised_only
@pytest.mark.parametrize("kind", HUNGRY)
def test_running_out_of_memory_is_a_refusal(xlmason, kind):
    write_raw(xlmason.folder / "a.xlsx", *HUNGRY[kind]())
    done = xlmason(
        *("check", "a.xlsx"),
        status=(1, 2),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20)),
    )
    assert "ulimit -v" in done.stderr + done.stdout
