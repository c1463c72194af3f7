"""A headless agent for tests of turns: it runs the last line of each message in a shell.

It speaks just enough of Claude Code's control protocol, and replies with the whole message. Given a
script, it runs that with the message on standard input instead, and replies with its output.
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
    elif message["type"] == "user" and sys.argv[1].endswith(".sh"):
        text = message["message"]["content"]
        ran = subprocess.run(["sh", sys.argv[1]], input=text, stdout=subprocess.PIPE, text=True, check=False)
        send({"type": "result", "result": ran.stdout, "is_error": ran.returncode != 0})
    elif message["type"] == "user":
        text = message["message"]["content"]
        command = text.splitlines()[-1]
        call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": command}}
        send({"type": "assistant", "message": {"content": [call]}})
        subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)
        send({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "call"}]}})
        send({"type": "result", "result": f"Ran: {text}"})
