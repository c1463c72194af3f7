#!/usr/bin/env python3
"""Hook that appends its payload to LOG_DIR/hooks.jsonl.

usage: hook.py LOG_DIR

If LOG_DIR/reply-<Event>.json exists ({"delay": seconds, "output": {...}}), the
hook waits that long and then prints `output` as its decision.
"""

from __future__ import annotations

import json
import os
import sys
import time

started, log_dir = time.time(), sys.argv[1]
payload = json.load(sys.stdin)


def log(**record: object) -> None:
    with open(f"{log_dir}/hooks.jsonl", "a") as f:
        f.write(json.dumps(record, ensure_ascii=False) + "\n")


event = payload["hook_event_name"]
log(t=started, event=event, pid=os.getpid(), env={k: os.environ.get(k) for k in ("TMUX", "TMUX_PANE")}, payload=payload)
if os.path.exists(path := f"{log_dir}/reply-{event}.json"):
    with open(path) as f:
        reply = json.load(f)
    time.sleep(reply.get("delay", 0))
    log(t=time.time(), event=f"{event}:replied", pid=os.getpid(), output=reply["output"])
    print(json.dumps(reply["output"]))
