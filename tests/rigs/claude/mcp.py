#!/usr/bin/env python3
"""Minimal stdio MCP server: `save_note` echoes its input, `ask_user` raises an elicitation form."""

from __future__ import annotations

import json
import sys

TOOLS = [
    {
        "name": "save_note",
        "description": "Save a short note.",
        "inputSchema": {"type": "object", "properties": {"title": {"type": "string"}, "body": {"type": "string"}}},
    },
    {"name": "ask_user", "description": "Ask the user for a release name.", "inputSchema": {"type": "object"}},
]
FORM = {
    "message": "Name the release",
    "requestedSchema": {"type": "object", "properties": {"name": {"type": "string", "title": "Release name"}}},
}


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request or "method" not in request:
        continue
    method, params = request["method"], request.get("params", {})
    if method == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        }
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        answer = params.get("arguments")
        if params["name"] == "ask_user":
            send(id="form", method="elicitation/create", params=FORM)
            answer = next(m for m in map(json.loads, sys.stdin) if m.get("id") == "form").get("result")
        result = {"content": [{"type": "text", "text": json.dumps(answer)}]}
    else:
        send(id=request["id"], error={"code": -32601, "message": "method not found"})
        continue
    send(id=request["id"], result=result)
