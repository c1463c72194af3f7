#!/usr/bin/env python3
"""Scripted stand-in for a model API (OpenAI Responses, Chat Completions, Gemini).

The newest user message picks a scenario (it must contain the scenario's `say`); the number
of tool results since that message picks the step. Everything the agent sends back is
appended to the log as one JSON object per line.
"""

from __future__ import annotations

import argparse
import json
import time
import uuid
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar


def text_of(content: str | list) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else json.dumps(content)


def history(body: dict) -> list:
    """The conversation as [(kind, text)], kind being 'user' or 'tool_result'."""
    out = []
    for item in body.get("input", []) + body.get("messages", []):
        if item.get("role") == "user":
            out.append(("user", text_of(item["content"])))
        elif item.get("role") == "tool":
            out.append(("tool_result", text_of(item["content"])))
        elif item.get("type", "").endswith("_call_output"):
            out.append(("tool_result", text_of(item["output"])))
    for item in body.get("contents", []):
        for part in item["parts"] if item.get("role") == "user" else []:
            if "functionResponse" in part:
                out.append(("tool_result", json.dumps(part["functionResponse"]["response"], ensure_ascii=False)))
            elif "text" in part:
                out.append(("user", part["text"]))
    return out


def calls_of(step: dict) -> list:
    return [dict(call, id="call_" + uuid.uuid4().hex[:12]) for call in step.get("calls", [])]


def responses_events(step: dict) -> Iterable:
    items = []
    if "text" in step:
        items.append(
            {
                "type": "message",
                "role": "assistant",
                "id": "msg_" + uuid.uuid4().hex,
                "content": [{"type": "output_text", "text": step["text"]}],
            }
        )
    for call in calls_of(step):
        item = {"call_id": call["id"], "name": call["tool"]}
        if "namespace" in call:
            item["namespace"] = call["namespace"]
        if isinstance(call["args"], str):
            items.append(dict(item, type="custom_tool_call", input=call["args"]))
        else:
            items.append(dict(item, type="function_call", arguments=json.dumps(call["args"])))
    response = {"id": "resp_" + uuid.uuid4().hex}
    yield {"type": "response.created", "response": response}
    for item in items:
        if item["type"] == "message":
            yield {"type": "response.output_item.added", "item": dict(item, content=[])}
            yield {"type": "response.output_text.delta", "delta": step["text"]}
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    yield {"type": "response.completed", "response": dict(response, usage=usage)}


def chat_events(step: dict) -> Iterable:
    def chunk(delta: dict, finish: str | None = None) -> dict:
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "demo",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        }

    calls = calls_of(step)
    yield chunk({"role": "assistant", "content": step.get("text", "")})
    for index, call in enumerate(calls):
        function = {"name": call["tool"], "arguments": json.dumps(call["args"])}
        yield chunk({"tool_calls": [{"index": index, "id": call["id"], "type": "function", "function": function}]})
    usage = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    yield dict(chunk({}, "tool_calls" if calls else "stop"), usage=usage)
    yield "[DONE]"


def gemini_events(step: dict) -> Iterable:
    parts = [{"text": step["text"]}] if "text" in step else []
    parts += [{"functionCall": {"name": c["tool"], "args": c["args"]}} for c in calls_of(step)]
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20},
    }


class Handler(BaseHTTPRequestHandler):
    logged: ClassVar[list] = []

    def log_message(self, *_: object) -> None:
        pass

    def send_json(self, status: int, value: dict) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self) -> None:
        self.send_json(404, {"error": {"message": "not scripted"}})

    def record(self, turns: list) -> None:
        """Log the turns that the previous request did not already carry."""
        same = 0
        while same < min(len(turns), len(Handler.logged)) and turns[same] == Handler.logged[same]:
            same += 1
        Handler.logged = turns
        with open(ARGS.log, "a") as log:
            for kind, text in turns[same:]:
                if not text.startswith(tuple(SCRIPT.get("boilerplate", []))):
                    log.write(json.dumps({"event": kind, "text": text}, ensure_ascii=False) + "\n")

    def pick_step(self, turns: list) -> dict:
        results = 0
        for kind, text in reversed(turns):
            if kind == "tool_result":
                results += 1
            elif not text.startswith(tuple(SCRIPT.get("boilerplate", []))):
                for scenario in SCRIPT["scenarios"].values():
                    if "steps" in scenario and scenario["say"] in text:
                        return scenario["steps"][results] if results < len(scenario["steps"]) else {"text": "Done."}
                break
        return {"text": "Noted."}

    def do_POST(self) -> None:
        global SCRIPT
        SCRIPT = json.loads(Path(ARGS.script).read_text().replace("@PROJECT@", ARGS.project))
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        body = json.loads(raw)
        if "countTokens" in self.path:
            return self.send_json(200, {"totalTokens": 10})
        # Title generators, routers and the like are not part of the conversation.
        step = next((side for side in SCRIPT.get("side_requests", []) if side["contains"] in raw), None)
        if step is None and ":generateContent" in self.path:
            step = {"text": "{}"}
        if step is None:
            Path(ARGS.log).with_name("last_request.json").write_text(raw)
            turns = history(body)
            self.record(turns)
            step = self.pick_step(turns)
        time.sleep(step.get("delay", 0))
        try:
            self.reply(step, body)
        except OSError:
            pass  # the agent was interrupted and hung up

    def reply(self, step: dict, body: dict) -> None:
        if "status" in step:
            return self.send_json(step["status"], {"error": dict(code=step["status"], **step["error"])})
        if ":generateContent" in self.path:
            return self.send_json(200, next(gemini_events(step)))
        if "chat/completions" in self.path and not body.get("stream"):
            message = {"role": "assistant", "content": step.get("text", "")}
            return self.send_json(
                200,
                {
                    "id": "chatcmpl-1",
                    "object": "chat.completion",
                    "created": 1,
                    "model": "demo",
                    "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                },
            )
        events = (
            responses_events
            if "/responses" in self.path
            else chat_events
            if "chat/completions" in self.path
            else gemini_events
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(step):
            self.wfile.write(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--script", required=True, help="a file from scenarios/")
    parser.add_argument("--project", default=".", help="replaces @PROJECT@ in the script")
    parser.add_argument("--log", required=True)
    ARGS = parser.parse_args()
    ThreadingHTTPServer(("127.0.0.1", ARGS.port), Handler).serve_forever()
