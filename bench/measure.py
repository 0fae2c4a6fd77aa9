"""Whole-process time and peak memory."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / "build"
WORK = BUILD / "bench"
XLMASON = os.environ.get("XLMASON", str(BUILD / "xlmason"))
SERVER = [XLMASON, "mcp", "--root", "."]
BY_PROCESSOR_TIME = os.environ.get("BENCH_CLOCK") == "cpu"
TIMED_OUT = 128 + 9  # Killed: LibreOffice may ignore a gentler signal.

Command = Sequence[str | Path]
Call = tuple[str, dict[str, Any]]


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


@dataclass
class Cost:
    seconds: float
    megabytes: float = 0
    stopped: bool = False

    def __str__(self) -> str:
        if self.stopped:
            return f"stopped after {self.seconds:.0f} s"
        return duration(self.seconds) + (f", {self.megabytes:.0f} MB" if self.megabytes else "")


def clock() -> float:
    if not BY_PROCESSOR_TIME:
        return time.perf_counter()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command, output: str = "output.txt", source: str = os.devnull) -> float:
    with (WORK / output).open("wb") as written, (WORK / source).open("rb") as read:
        start = clock()
        done = subprocess.run(command, cwd=WORK, stdin=read, stdout=written, stderr=subprocess.PIPE)
        seconds = clock() - start
    if done.returncode == TIMED_OUT:
        raise TimeoutError(seconds)
    # From these commands, status 1 means findings, differences, or cells that it cannot calculate.
    if (
        done.returncode > any(name in command for name in ("check", "diff", "calc"))
        or done.returncode < 0
    ):
        said = done.stderr or (WORK / output).read_bytes()
        raise RuntimeError(said.decode(errors="replace").strip()[-600:])
    return seconds


def remove(patterns: str) -> None:
    for pattern in patterns.split():
        for path in WORK.glob(pattern):
            path.unlink()


def measure(
    command: Command,
    output: str = "output.txt",
    source: str = os.devnull,
    budget: float = 3,
    patience: int = 30,
    makes: str = "",
) -> Cost:
    """The best of up to 20 runs, as many as start within `budget` seconds.

    The first gives the memory, warms the caches, and is stopped after `patience` seconds.
    The files that match `makes` are removed before each, since replacing a file waits for the disk.
    """
    watched = [
        "time",
        "-qf",
        "%M",
        "-o",
        "memory.txt",
        "timeout",
        "-sKILL",
        str(patience),
        *command,
    ]
    remove(makes)
    try:
        times = [run(watched, output, source)]
    except TimeoutError as stop:
        return Cost(stop.args[0], stopped=True)
    while len(times) < 20 and sum(times) < budget:
        remove(makes)
        times.append(run(command, output, source))
    return Cost(min(times), int((WORK / "memory.txt").read_text()) / 1024)


def conversation(calls: list[Call]) -> str:
    """The name of a file that holds an MCP client's side of these calls."""
    client = {"name": "bench", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, Any]] = [
        {"id": "hello", "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
    ]
    for number, (tool, arguments) in enumerate(calls):
        params = {"name": tool, "arguments": arguments}
        messages.append({"id": number, "method": "tools/call", "params": params})
    lines = (json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    (WORK / "calls.jsonl").write_text("".join(lines))
    return "calls.jsonl"


def answers() -> list[Any]:
    """The results of the calls that SERVER was last run on."""
    return [json.loads(line)["result"] for line in (WORK / "output.txt").open()][1:]
