"""A headless agent for tests of turns: it runs the last line of each message in a shell.

It speaks just enough of Claude Code's control protocol, and replies with the whole message.
"""

import json
import subprocess
import sys


def send(message: dict) -> None:
    print(json.dumps(message), flush=True)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "control_request":
        response = {"subtype": "success", "request_id": message["request_id"], "response": {}}
        send({"type": "control_response", "response": response})
    elif message["type"] == "user":
        text = message["message"]["content"]
        subprocess.run(text.splitlines()[-1], shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)
        send({"type": "result", "result": f"Ran: {text}"})
