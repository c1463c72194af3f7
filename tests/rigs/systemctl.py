"""Stands in for `systemctl --user`, for one unit: it runs what the unit's file says.

It stops the main process alone, and refuses a unit that asks for anything else.
"""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

HOME = Path.home()
PID = HOME / "service.pid"


def values(key: str) -> list[str]:
    lines = (HOME / ".config/systemd/user/panetap.service").read_text().splitlines()
    return [line.split("=", 1)[1].replace("%%", "%") for line in lines if line.startswith(f"{key}=")]


def is_active() -> bool:
    try:
        return Path(f"/proc/{PID.read_text()}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def stop() -> None:
    assert values("KillMode") == ["process"]
    if is_active():
        os.kill(int(PID.read_text()), signal.SIGTERM)
    while is_active():
        time.sleep(0.02)


def start() -> None:
    env = dict(shlex.split(value)[0].split("=", 1) for value in values("Environment"))
    command = shlex.split(values("ExecStart")[0].replace("$$", "$"))
    with open(HOME / "log", "a") as log:
        process = subprocess.Popen(command, env={"HOME": str(HOME), **env}, cwd=HOME, stdout=log, stderr=log)
    PID.write_text(str(process.pid))


verb = sys.argv[2]
if verb in ("restart", "disable"):
    stop()
if verb == "restart":
    start()
sys.exit(3 if verb == "is-active" and not is_active() else 0)
