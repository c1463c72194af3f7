#!/usr/bin/env python3
"""Scripted stand-in for the Anthropic Messages API.

usage: model.py SCENARIOS_JSON LOG_DIR PORT

The newest user message that contains a scenario's `say` text selects that
scenario; each request after it plays the next step. Whatever the agent sends
back (user text, tool results) is appended to LOG_DIR/received.jsonl.
"""

from __future__ import annotations

import json
import re
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SCENARIOS, LOG_DIR, PORT = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>\s*", re.DOTALL)
issued = {}  # tool_use id -> (scenario name, step index, tool name)
logged = set()


def log(name: str, **record: object) -> None:
    with open(LOG_DIR / name, "a") as f:
        f.write(json.dumps({"t": time.time(), **record}, ensure_ascii=False) + "\n")


def blocks(content: str | list) -> list:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content: str | list) -> str:
    return REMINDER.sub("", "\n".join(b.get("text", "") for b in blocks(content)))


def next_step(request: dict, scenarios: dict) -> tuple:
    """Log what is new in the conversation; return (scenario, step index) to play."""
    choice = (None, 0)
    conversation = request.get("metadata", {}).get("user_id")  # changes on /clear and relaunch
    for position, message in enumerate(request["messages"]):
        if message["role"] != "user":
            continue
        for offset, block in enumerate(blocks(message["content"])):
            if block["type"] == "tool_result":
                key = block["tool_use_id"]
                name, index, tool = issued.get(key, (None, 0, None))
                choice = (name, index + 1)
                record = {
                    "type": "tool_result",
                    "scenario": name,
                    "tool": tool,
                    "is_error": bool(block.get("is_error")),
                    "text": text_of(block.get("content")),
                }
            elif block["type"] == "text" and (text := text_of([block])).strip():
                key = (conversation, position, offset, text)
                matches = [n for n, s in scenarios.items() if s["say"] in text]
                choice = (max(matches, key=lambda n: len(scenarios[n]["say"]), default=None), 0)
                record = {"type": "user_text", "text": text}
            else:
                continue
            if key not in logged:
                logged.add(key)
                log("received.jsonl", **record)
    return choice


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def send_json(self, status: int, body: dict, headers: dict | None = None) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        for key, value in {"content-type": "application/json", "content-length": len(data), **(headers or {})}.items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(data)

    def event(self, kind: str, **body: object) -> None:
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **body})}\n\n".encode())

    def do_GET(self) -> None:
        self.send_json(404, {"type": "error", "error": {"type": "not_found_error", "message": "not scripted"}})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if "count_tokens" in self.path:
            return self.send_json(200, {"input_tokens": 100})
        if "messages" not in request:
            return self.do_GET()
        tools = [t.get("name") for t in request.get("tools", [])]
        name, index, step = None, 0, {"text": '{"title": "Demo task"}'}  # side requests carry no tools
        if tools:
            scenarios = json.loads(SCENARIOS.read_text())
            name, index = next_step(request, scenarios)
            steps = scenarios.get(name, {}).get("steps", [])
            step = steps[index] if index < len(steps) else {"text": "Done."}
            (LOG_DIR / "last_request.json").write_text(json.dumps(request, ensure_ascii=False))
        log("requests.jsonl", scenario=name, step=index, tools=len(tools))
        try:
            self.play(request, name, index, step)
        except (BrokenPipeError, ConnectionResetError):
            pass  # the agent was interrupted

    def play(self, request: dict, name: str, index: int, step: dict) -> None:
        time.sleep(step.get("delay", 0))
        if "until" in step:
            while not (LOG_DIR / step["until"]).exists():
                time.sleep(0.1)
            (LOG_DIR / step["until"]).unlink()
        if error := step.get("error"):
            body = {"type": "error", "error": {"type": error["type"], "message": error["message"]}}
            return self.send_json(error["status"], body, error.get("headers"))
        content = [{"type": "text", "text": step["text"]}] if "text" in step else []
        plan = re.findall(r"/[^\s\"`]+/plans/[\w-]+\.md", json.dumps(request))
        for call in step.get("tools", []):
            tool_id = "toolu_" + uuid.uuid4().hex[:24]
            issued[tool_id] = (name, index, call["name"])
            arguments = json.dumps(call["input"]).replace("$PLAN_FILE", plan[-1] if plan else "plan.md")
            content.append({"type": "tool_use", "id": tool_id, "name": call["name"], "input": json.loads(arguments)})
        stop = "tool_use" if step.get("tools") else "end_turn"
        usage = {"input_tokens": 100, "output_tokens": 20}
        message = {
            "id": "msg_" + uuid.uuid4().hex[:24],
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "stop_sequence": None,
            "usage": usage,
        }
        if not request.get("stream"):
            return self.send_json(200, {**message, "content": content, "stop_reason": stop})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.event("message_start", message={**message, "content": [], "stop_reason": None})
        for i, block in enumerate(content):
            if block["type"] == "text":
                self.event("content_block_start", index=i, content_block={"type": "text", "text": ""})
                for line in block["text"].splitlines(keepends=True):
                    self.event("content_block_delta", index=i, delta={"type": "text_delta", "text": line})
                    time.sleep(step.get("line_delay", 0))
            else:
                self.event("content_block_start", index=i, content_block={**block, "input": {}})
                self.event(
                    "content_block_delta",
                    index=i,
                    delta={"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
                )
            self.event("content_block_stop", index=i)
        self.event("message_delta", delta={"stop_reason": stop, "stop_sequence": None}, usage=usage)
        self.event("message_stop")


server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
(LOG_DIR / "ready").touch()
server.serve_forever()
