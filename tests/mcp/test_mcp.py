"""The MCP server, through the official SDK and on the wire."""

import asyncio
import base64
import json
import os
import re
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY
from mcp.client.stdio import stdio_client

from mcp import ClientSession, StdioServerParameters

META = "io.modelcontextprotocol/"
WRITE = 'local b = xlmason.new(); b:add_sheet("A"):set("A1", "=6*7"); b:save("a.xlsx")'


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        self.process.stdin.write(message if isinstance(message, str) else json.dumps(message))
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.send({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
        return self.receive()

    def call(self, name, **arguments):
        result = self.ask("tools/call", name=name, arguments=arguments)["result"]
        return json.loads(result["content"][0]["text"])


@pytest.fixture
def wire(tmp_path):
    command = [BINARY, "mcp", "--root", tmp_path]
    env = {**os.environ, "XDG_STATE_HOME": str(tmp_path / ".state")}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
    ) as process:
        yield Wire(process)
        process.stdin.close()
        assert process.stdout.read() == ""
        assert process.wait() == 0


def test_the_official_client(tmp_path):
    def plain(model):
        return model.model_dump(by_alias=True)

    async def talk():
        server = StdioServerParameters(command=str(BINARY), args=["mcp", "--root", str(tmp_path)])
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()
            tools = {tool["name"]: tool for tool in plain(await client.list_tools())["tools"]}
            assert tools["inspect_workbook"]["annotations"]["readOnlyHint"]
            assert not plain(await client.call_tool("run_lua", {"script": WRITE}))["isError"]
            seen = await client.call_tool("render_workbook", {"path": "a.xlsx"})
            assert base64.b64decode(seen.content[1].data).startswith(b"\x89PNG")
            assert plain(await client.call_tool("check_workbook", {"path": "gone.xlsx"}))["isError"]
            assert [p.name for p in (await client.list_prompts()).prompts] == [
                "fill",
                "make",
                "edit",
            ]
            prompt = await client.get_prompt("make", {"request": "A budget for a choir"})
            assert "choir" in prompt.messages[0].content.text

    asyncio.run(talk())


def test_versions(wire):
    assert (
        wire.ask("initialize", protocolVersion="2024-11-05")["result"]["protocolVersion"]
        == "2024-11-05"
    )
    assert (
        wire.ask("initialize", protocolVersion="1999-01-01")["result"]["protocolVersion"]
        == "2025-11-25"
    )
    meta = {META + "protocolVersion": "2026-07-28"}
    assert wire.ask("tools/list", _meta=meta)["error"]["code"] == -32602
    meta[META + "clientCapabilities"] = {}
    assert wire.ask("tools/list", _meta=meta)["result"].keys() >= {
        "resultType",
        "ttlMs",
        "cacheScope",
    }
    refusal = wire.ask("server/discover", _meta={**meta, META + "protocolVersion": "2099-01-01"})[
        "error"
    ]
    assert refusal["code"] == -32022 and "2026-07-28" in refusal["data"]["supported"]


def test_bad_messages_get_their_codes(wire):
    for line, code in [("{", -32700), ("[]", -32600), ('{"id": 1}', -32600)]:
        wire.send(line)
        assert wire.receive()["error"]["code"] == code
    assert wire.ask("resources/list")["error"]["code"] == -32601
    assert (
        wire.ask("tools/call", name="Bash", arguments={"command": "true"})["error"]["code"]
        == -32602
    )
    wire.send([{"id": 1, "method": "ping"}, {"method": "notifications/initialized"}])
    assert wire.receive() == [{"jsonrpc": "2.0", "id": 1, "result": {}}]


def test_progress_then_cancellation(wire):
    call = {
        "name": "run_lua",
        "arguments": {"script": "while true do end"},
        "_meta": {"progressToken": "t"},
    }
    wire.send({"id": 7, "method": "tools/call", "params": call})
    assert wire.receive()["params"] == {"progressToken": "t", "progress": 1, "message": "working"}
    wire.send({"method": "notifications/cancelled", "params": {"requestId": 7}})
    wire.send(
        {
            "id": 8,
            "method": "tools/call",
            "params": {"name": "run_lua", "arguments": {"script": "print(1)"}},
        }
    )
    answer = next(message for message in iter(wire.receive, None) if "id" in message)
    assert answer["id"] == 8 and not answer["result"]["isError"]


def test_a_file_is_replaced_only_when_the_call_says_so(wire, tmp_path):
    (tmp_path / "a.xlsx").write_text("the user's")
    assert "overwrite" in wire.call("run_lua", script=WRITE)["error"]
    assert (tmp_path / "a.xlsx").read_text() == "the user's"
    assert wire.call("run_lua", script=WRITE, overwrite=True)["saved"] == ["a.xlsx"]


@pytest.mark.optimised_only
def test_a_thousand_calls_leave_memory_flat(wire):
    def kilobytes_after(rounds):
        for i in range(rounds):
            edit = [{"op": "set", "range": "B2", "value": f"text {rounds} {i}"}]
            assert "error" not in wire.call("run_lua", script=WRITE, overwrite=True)
            assert "error" not in wire.call(
                "edit_workbook",
                path="a.xlsx",
                output_path="b.xlsx",
                operations=edit,
                overwrite=True,
            )
            assert "error" not in wire.call("inspect_workbook", path="b.xlsx")
            assert "error" not in wire.call("check_workbook", path="b.xlsx")
        return int(
            re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{wire.process.pid}/status").read_text())[1]
        )

    warm = kilobytes_after(50)
    assert kilobytes_after(250) < warm + 1024


def test_a_kept_source_follows_its_file_and_forgets_other_calls(wire, tmp_path):
    (tmp_path / "template.csv").write_text("SKU,Price\n")
    source = tmp_path / "source.csv"

    def filled(**options):
        call = {"template_path": "template.csv", "output_path": "out.csv", "source": "source.csv"}
        wire.call("fill_xlsx_template", mapping={"A": "sku", "B": "price"}, **call, **options)
        notes = (tmp_path / "out.csv.notes.json").read_text()
        return (tmp_path / "out.csv").read_text().split()[1:], notes

    source.write_text("sku,price\na,1\nb,2\n")
    overview = wire.call("read_source", path="source.csv")
    rows, notes = filled(where="price > 1")
    assert rows == ["b,2"] and "meet the condition" in notes
    rows, notes = filled()
    assert rows == ["a,1", "b,2"] and "meet the condition" not in notes
    assert wire.call("read_source", path="source.csv") == overview
    source.write_text("sku,price\na,3\nb,4\n")
    assert filled()[0] == ["a,3", "b,4"]


@pytest.mark.parametrize("value", ["98765432109876543210", "1e999", r'"\ud83d"', r'"\u0000"'])
@pytest.mark.parametrize("identity", [7, 'a "b"', 10**30])
def test_a_call_that_cannot_be_parsed_is_answered_with_its_id(wire, value, identity):
    params = f'{{"name": "help", "arguments": {{"id": 1, "topic": {value}}}}}'
    request = f'{{"method": "tools/call", "params": {params}, "id" : {json.dumps(identity)}}}'
    wire.send(request)
    answer = wire.receive()
    assert answer["id"] == identity and answer["result"]["isError"]
    wire.send(f'[{request}, {{"id": 8, "method": "ping"}}]')
    assert [answer["id"] for answer in wire.receive()] == [identity, 8]


def test_no_validator_is_offered(wire):
    assert "validator" not in json.dumps(wire.ask("tools/list")["result"]["tools"])


def test_a_picture_is_at_most_2000_pixels(wire):
    wire.call("run_lua", script=WRITE)
    arguments = {"path": "a.xlsx", "range": "A1:BZ190"}
    _, image = wire.ask("tools/call", name="render_workbook", arguments=arguments)["result"][
        "content"
    ]
    assert max(struct.unpack(">II", base64.b64decode(image["data"])[16:24])) == 2000


def test_a_draft_remembers_the_version_that_it_was_made_from(wire, xlmason):
    def edit(path, output, cell):
        operations = [{"op": "set", "range": cell, "value": 1}]
        paths = {"path": path, "output_path": output}
        return wire.call("edit_workbook", **paths, operations=operations, overwrite=True)

    def store():
        return wire.call("store_workbook", path="d.xlsx", output_path="a.xlsx", overwrite=True)

    xlmason.lua(WRITE)
    edit("a.xlsx", "d.xlsx", "B1")
    assert store()["stored"]
    edit("d.xlsx", "d.xlsx", "C1")
    assert store()["stored"]
    xlmason.lua(WRITE.replace("6*7", "5"))
    # Neither a look, a later change to the draft, nor an edit in place renews the draft.
    wire.call("inspect_workbook", path="a.xlsx")
    edit("d.xlsx", "d.xlsx", "D1")
    assert "has changed" in store()["error"]
    edit("a.xlsx", "a.xlsx", "B1")
    assert "has changed" in store()["error"]
    edit("a.xlsx", "d.xlsx", "C1")
    assert store()["stored"] and xlmason.rows("a.xlsx") == [[5, 1, 1]]
