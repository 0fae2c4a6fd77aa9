"""The docs, prompts and help agree with the program."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import BINARY, PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), *PROJECT.glob("prompts/*.md")])
BLOCK = re.compile(r"^(?:```(lua)|<!-- run -->\n```(sh))\n(.*?)^```$", re.M | re.S)
JOBS = ["fill", "make", "edit"]


def name_of(page):
    return str(page.relative_to(PROJECT))


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=name_of)
def test_examples_run(xlmason, page):
    """A page's examples run in order, in a copy of examples/."""
    shutil.copytree(PROJECT / "examples", xlmason.folder, dirs_exist_ok=True)
    (xlmason.folder / "examples").symlink_to(".")
    path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    for lua, _, text in BLOCK.findall(page.read_text()):
        if lua:
            xlmason.lua(text)
            continue
        done = subprocess.run(
            ["bash", "-ec", text],
            cwd=xlmason.folder,
            env={"PATH": path, "HOME": str(xlmason.folder), "LANG": "C.UTF-8"},
            input="",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, text + done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["commands", "findings", "functions", "operations", "tools"])
def test_reference_is_current(xlmason, page):
    written = (PROJECT / "docs" / f"{page}.md").read_text()
    assert xlmason("help", page).stdout == written, "run scripts/update-reference"


@pytest.mark.parametrize("job", JOBS)
def test_prompt_covers_every_code(xlmason, job):
    rows = re.findall(r"^\| `(\w+)` \| \w+ \| (.*?) \|", xlmason("help", "findings").stdout, re.M)
    codes = [code for code, jobs in rows if job in jobs]
    prompt = (PROJECT / "prompts" / f"{job}.md").read_text()
    assert len(codes) > 5
    assert [code for code in codes if code not in prompt] == []


def test_every_command_has_help_with_examples(xlmason):
    commands = re.findall(r"^  (\w+) {2,}\w", xlmason("--help").stdout, re.M)
    assert {"fill", "read", "mcp"} <= set(commands)
    for command in commands:
        assert f"xlmason {command}" in xlmason(command, "--help").stdout.split("Examples:")[1]


def test_mistyped_names_get_the_nearest(xlmason):
    assert "did you mean 'inspect'" in xlmason("inspcet", status=2).stderr
    assert "did you mean '--sheet'" in xlmason("read", "a.xlsx", "--shete", "A", status=2).stderr
    assert "did you mean 'lua'" in xlmason.tool("help", topic="lau")["error"]
    assert "did you mean 'topic'" in xlmason.tool("help", topik="lua")["error"]


def test_help_tool_pages_a_long_topic(xlmason):
    pages = [xlmason.tool("help", topic="tools")]
    while "more" in pages[-1]:
        pages.append(xlmason.tool("help", topic="tools", page=len(pages) + 1))
    assert all(len(json.dumps(page, ensure_ascii=False)) <= 16_000 for page in pages)
    assert "".join(page["help"] for page in pages) == xlmason("help", "tools").stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("xlmason ins", "inspect"),
        ("xlmason read --ra", "--range --raw"),
        ("xlmason read --format j", "json"),
    ],
)
def test_bash_completes(xlmason, line, offered):
    script = xlmason("help", "bash").stdout
    ask = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _xlmason; echo ${{COMPREPLY[@]}}"
    done = subprocess.run(["bash", "-c", script + ask], capture_output=True, text=True, check=True)
    assert sorted(done.stdout.split()) == offered.split()


def test_zsh_completion_parses(xlmason):
    subprocess.run(["zsh", "-n"], input=xlmason("help", "zsh").stdout, text=True, check=True)


def test_help_says_what_is_not_supported_and_what_to_do(xlmason):
    for topic in ("radar chart", "VBA macros", "power_query", "Checkboxes"):
        assert xlmason("help", topic).stdout.startswith("Not supported: xlmason cannot ")
    assert "`goal_seek`" in xlmason.tool("help", topic="solver")["help"]
    assert "Not supported" in xlmason("help", "WEBSERVICE").stdout
    assert "may not support" in xlmason("help", "teleportation", status=2).stderr


def test_help_finds_a_feature_by_its_everyday_name(xlmason):
    entries = {"PivotTables": "pivot", "conditional formatting": "conditional_format"}
    for topic, entry in (entries | {"PDF": "store_workbook", "xls": "other-formats"}).items():
        assert entry in xlmason("help", topic).stdout


def test_nothing_is_called_unsupported_that_is_an_operation_or_a_type(xlmason):
    rows = re.findall(r"^\| (`.*?) \|", (PROJECT / "docs/unsupported.md").read_text(), re.M)
    names = {name.lower().replace(" ", "_") for name in re.findall(r"`(.+?)`", "".join(rows))}
    operations = xlmason("help", "operations").stdout
    offered = re.findall(r"^## (\w+)", operations, re.M)
    offered += "|".join(re.findall(r"`type` \(([\w|]+)\)", operations)).split("|")
    assert len(names) > 50 and names & {name.lower() for name in offered} == set()
