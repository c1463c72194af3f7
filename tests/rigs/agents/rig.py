#!/usr/bin/env python3
"""Bring a real coding agent in a tmux pane to a scripted prompt, and report what it received."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PORT = 8099  # private to each pane's network namespace
BASE_ENV = {"PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
FOLLOW_UP = "Anything else?"
PANE_ENV = ["TERM", "TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"]


def script_path(program: str) -> Path:
    return HERE / "scenarios" / f"{program}.json"


class Agent:
    """One agent in one tmux session. All of its state lives in the work directory."""

    def __init__(self, work: str | Path) -> None:
        self.work = Path(work).resolve()
        self.state = json.loads((self.work / "state.json").read_text())

    @property
    def script(self) -> dict:
        return json.loads(script_path(self.state["program"]).read_text())

    @classmethod
    def up(
        cls,
        work: str | Path,
        tmux_socket: str,
        program: str,
        binary: str,
        profile: str = "default",
        show_as: str | None = None,
        path: str | None = None,
    ) -> Agent:
        """Create the throw-away home and project."""
        work = Path(work).resolve()
        if work.exists() and any(work.iterdir()):
            if not (work / "state.json").exists():
                raise SystemExit(f"{work} is not empty and was not made by this rig")
            cls(work).stop()
            shutil.rmtree(work)
        for name in ("home", "project", "tmp"):
            (work / name).mkdir(parents=True)
        state = {
            "program": program,
            "binary": os.path.abspath(binary),
            "profile": profile,
            "socket": os.path.abspath(tmux_socket),
            "project": show_as or str(work / "project"),
            "path": path and os.path.abspath(path),
            "session": f"{program}-{os.urandom(3).hex()}",
        }
        (work / "state.json").write_text(json.dumps(state))
        agent = cls(work)
        launch = agent.launch()
        for name, content in launch["files"].items():
            if content is not None:
                (work / name).parent.mkdir(parents=True, exist_ok=True)
                (work / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        subprocess.run(["git", "init", "-q", "-b", "main", work / "project"], env=BASE_ENV, check=True)
        if show_as:
            os.makedirs(show_as, exist_ok=True)
        return agent

    def enter(self) -> list[str]:
        """The command that goes into new namespaces. When it ends, so does all that the agent left running."""
        unshare = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
        unshare += ["--map-root-user"] if os.geteuid() else []
        return [*unshare, sys.executable, str(HERE / "rig.py"), "--work", str(self.work), "_inside"]

    def start(self, cols: int = 80, rows: int = 40, enter: list[str] | None = None) -> str:
        launch = self.launch()
        self.tmux("new-session", "-d", "-s", self.state["session"], "-x", cols, "-y", rows, *(enter or self.enter()))
        self.wait(r"^\$")
        self.keys("-l", "clear; " + shlex.join([Path(self.state["binary"]).name, *launch["args"]]))
        self.keys("Enter")
        self.wait(launch["ready"], 120)
        return self.tmux("display", "-p", "-t", self.target, "#{pane_id}").strip()

    def split(self) -> str:
        """Start the agent once more, in the namespaces of the first. Later commands go to the new pane."""
        outer = self.tmux("display", "-p", "-t", self.target, "#{pane_pid}").strip()
        shell = Path(f"/proc/{outer}/task/{outer}/children").read_text().split()[0]
        first, self.state["session"] = self.state["session"], f"{self.state['program']}-{os.urandom(3).hex()}"
        self.state["earlier"] = [*self.state.get("earlier", []), first]
        (self.work / "state.json").write_text(json.dumps(self.state))
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        enter = ["nsenter", "-t", shell, *user, "--net", "--pid", "--mount"]
        return self.start(enter=[*enter, sys.executable, str(HERE / "rig.py"), "--work", str(self.work), "_shell"])

    def launch(self) -> dict:
        """The default profile with the chosen profile laid over it, placeholders filled in."""
        profiles = self.script["profiles"]
        base, extra = profiles["default"], profiles[self.state["profile"]]
        merged = {**base, **extra, **{key: {**base[key], **extra.get(key, {})} for key in ("files", "env")}}
        text = json.dumps(merged)
        for key, value in {
            "URL": f"http://127.0.0.1:{PORT}",
            "PROJECT": self.state["project"],
            "WORK": self.work,
        }.items():
            text = text.replace(f"@{key}@", str(value))
        return json.loads(text)

    def inside(self, extra: list[str]) -> None:
        """Runs inside the namespaces: start the stand-in, then become the agent, or without arguments a shell."""
        subprocess.run(["ip", "link", "set", "lo", "up"], env=BASE_ENV, check=True)
        if self.state["project"] != str(self.work / "project"):
            subprocess.run(["mount", "--bind", self.work / "project", self.state["project"]], env=BASE_ENV, check=True)
        subprocess.Popen(
            [
                sys.executable,
                HERE / "standin.py",
                "--port",
                str(PORT),
                "--script",
                script_path(self.state["program"]),
                "--project",
                self.state["project"],
                "--log",
                self.work / "received.jsonl",
            ],
            env=BASE_ENV,
            stdin=subprocess.DEVNULL,
            stdout=(self.work / "standin.log").open("w"),
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                    break
            time.sleep(0.05)
        self.become(extra)

    def become(self, extra: list[str]) -> None:
        path = filter(None, [str(Path(self.state["binary"]).parent), self.state["path"], BASE_ENV["PATH"]])
        env = {
            **BASE_ENV,
            **{name: os.environ[name] for name in PANE_ENV if name in os.environ},
            "PATH": ":".join(path),
            "HOME": str(self.work / "home"),
            "TMPDIR": str(self.work / "tmp"),
            "SHELL": "/bin/bash",
            "PS1": "$ ",
            **self.launch()["env"],
        }
        # Started within the project, as in a worktree of it, the agent stays there.
        if not Path.cwd().is_relative_to(self.work / "project") or self.state["project"] != str(self.work / "project"):
            os.chdir(self.state["project"])
        if extra:
            os.execve(self.state["binary"], [self.state["binary"], *self.launch()["args"], *extra], env)
        os.execve("/bin/bash", ["bash", "--norc", "--noprofile", "-i"], env)

    def tmux(self, *args: object, check=True, stdin=None) -> str:
        command = ["tmux", "-u", "-S", self.state["socket"], "-f", "/dev/null", *map(str, args)]
        return subprocess.run(command, env=BASE_ENV, check=check, capture_output=True, text=True, input=stdin).stdout

    @property
    def target(self) -> str:
        return f"={self.state['session']}:"

    def keys(self, *keys: str) -> None:
        self.tmux("send-keys", "-t", self.target, *keys)

    def paste(self, text: str) -> None:
        self.tmux("load-buffer", "-b", self.state["session"], "-", stdin=text)
        self.tmux("paste-buffer", "-p", "-d", "-b", self.state["session"], "-t", self.target)

    def screen(self, ansi: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e"] if ansi else []), "-t", self.target)

    def wait(self, pattern: str, timeout: float = 45) -> None:
        deadline = time.monotonic() + timeout
        while not re.search(pattern, self.screen(), re.MULTILINE):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{pattern!r} never appeared on:\n{self.screen().rstrip()}")
            time.sleep(0.1)

    def scenario(self, name: str) -> None:
        """From an idle agent with an empty input box, bring up the scenario's screen."""
        scenario = self.script["scenarios"][name]
        if "mode" in scenario and not re.search(scenario["mode"]["until"], self.screen().rstrip()[-400:]):
            self.keys(scenario["mode"]["key"])
            self.wait(scenario["mode"]["until"])
        (self.work / "received.jsonl").write_text("")
        self.say(scenario["say"], scenario.get("submit", True))
        if "steps" in scenario:
            try:
                self.wait_received(scenario["say"], 20)
            except TimeoutError:  # on a busy machine, Gemini can take the Enter for part of the paste
                self.keys("Enter")
                self.wait_received(scenario["say"])
        self.wait(scenario["wait"])
        time.sleep(1)

    def say(self, text: str, submit: bool = True) -> None:
        before, deadline = self.screen(), time.monotonic() + 5
        self.paste(text)
        while self.screen() == before and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(0.7)  # an Enter right behind a paste is taken as part of it
        if submit:
            self.keys("Enter")

    def received(self) -> list[dict]:
        log = self.work / "received.jsonl"
        events = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        # Results ahead of the first user message are left over from the previous scenario.
        while events and events[0]["event"] != "user":
            events.pop(0)
        return events

    def wait_received(self, text: str, timeout: float = 45) -> None:
        deadline = time.monotonic() + timeout
        while not any(text in event["text"] for event in self.received()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} never reached the model:\n{self.screen().rstrip()}")
            time.sleep(0.1)

    def report(self, follow_up: bool = False) -> dict:
        """A refusal reaches the model only with the next message; `follow_up` sends one."""
        if follow_up:
            self.say(FOLLOW_UP)
            self.wait_received(FOLLOW_UP)
        hooks = self.work / "hooks.log"
        files = {
            p.name: p.read_text(errors="replace") for p in sorted((self.work / "project").iterdir()) if p.is_file()
        }
        return {
            "received": self.received(),
            "files": files,
            "hooks": hooks.read_text().splitlines() if hooks.exists() else [],
        }

    def pane(self) -> dict:
        fields = "pane_width pane_height cursor_x cursor_y cursor_flag alternate_on pane_current_command pane_title"
        line = self.tmux("display", "-p", "-t", self.target, "\t".join(f"#{{{f}}}" for f in fields.split()))
        cols, rows, x, y, visible, alternate, command, title = line.rstrip("\n").split("\t")
        return {
            "cols": int(cols),
            "rows": int(rows),
            "cursor": [int(x), int(y)],
            "cursor_visible": visible == "1",
            "alternate_screen": alternate == "1",
            "title": title,
            "current_command": command,
        }

    def stop(self) -> None:
        for session in [*self.state.get("earlier", []), self.state["session"]]:
            pid = self.tmux("list-panes", "-t", f"={session}:", "-F", "#{pane_pid}", check=False).strip()
            if pid:
                os.kill(int(pid), 9)  # unshare: takes the whole PID namespace with it
                self.tmux("kill-session", "-t", f"={session}:", check=False)
                time.sleep(0.5)


def main() -> None:
    argv, extra = sys.argv[1:], []
    if "--" in argv:
        argv, extra = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", required=True, help="directory for this agent's HOME, project and logs")
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser("start", aliases=["up"], help="launch the agent and print its pane; `up` only prepares")
    start.add_argument("program", choices=sorted(p.stem for p in (HERE / "scenarios").glob("*.json")))
    start.add_argument("--socket", required=True, help="tmux socket path")
    start.add_argument("--bin", required=True, help="the agent's executable")
    start.add_argument("--path", help="extra PATH directory, e.g. the one holding node")
    start.add_argument("--profile", default="default")
    start.add_argument("--cols", type=int, default=80)
    start.add_argument("--rows", type=int, default=40)
    start.add_argument("--show-as", help="path under which the agent sees its project (a private bind mount)")
    commands.add_parser("launch", help="after `up`, launch the agent and print its pane")
    commands.add_parser("split", help="launch a second one with the same home, and print its pane")
    commands.add_parser("scenario", help="bring up a scenario's screen").add_argument("name")
    report = commands.add_parser("report", help="print what the model received and the project's files")
    report.add_argument("--follow-up", action="store_true", help="first send a message (the agent must be idle)")
    commands.add_parser("capture", help="write STEM.ansi and print the pane's facts").add_argument("stem")
    commands.add_parser("exec", help="after `up`, run the agent on this pipe with the arguments after --")
    commands.add_parser("stop")
    commands.add_parser("_inside")
    commands.add_parser("_shell")
    args = parser.parse_args(argv)

    if args.command in ("start", "up"):
        agent = Agent.up(args.work, args.socket, args.program, args.bin, args.profile, args.show_as, args.path)
        if args.command == "up":
            return None
        return print(agent.start(args.cols, args.rows))
    agent = Agent(args.work)
    if args.command == "launch":
        print(agent.start())
    elif args.command == "split":
        print(agent.split())
    elif args.command == "_shell":
        agent.become([])
    elif args.command == "scenario":
        agent.scenario(args.name)
    elif args.command == "report":
        print(json.dumps(agent.report(args.follow_up), indent=1, ensure_ascii=False))
    elif args.command == "capture":
        Path(args.stem + ".ansi").write_text(agent.screen(ansi=True))
        print(json.dumps(agent.pane(), ensure_ascii=False))
    elif args.command == "stop":
        agent.stop()
    elif args.command == "exec":
        os.execvp("unshare", [*agent.enter(), "--", *extra])
    else:
        agent.inside(extra)


if __name__ == "__main__":
    main()
