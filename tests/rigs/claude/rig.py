#!/usr/bin/env python3
"""Run a real Claude Code, offline, in a tmux pane and drive it to scripted prompts. See README.md."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
PORT = 8787  # private to the rig's network namespace
API_KEY = "sk-ant-made-up-key-for-the-rig-00000000000000000000"
HOOK_EVENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "Notification",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
    "SessionEnd",
]
PROJECT_FILES = {"greet.py": 'def greet(name):\n    print("Hello " + name)\n\n\ngreet("world")\n'}
PANE_FORMAT = "\t".join(
    f"#{{{k}}}"
    for k in (
        "pane_width",
        "pane_height",
        "cursor_x",
        "cursor_y",
        "cursor_flag",
        "alternate_on",
        "pane_title",
        "pane_current_command",
    )
)


def wait_until(check: Callable[[], object], what: str, timeout: float = 30) -> object:
    deadline = time.time() + timeout
    while not (value := check()):
        if time.time() > deadline:
            raise TimeoutError(f"timed out waiting for {what}")
        time.sleep(0.05)
    return value


def squeeze(text: str) -> str:
    return "".join(text.split())


def start_time(pid: int) -> str | None:
    """Kernel start time of a process (guards against pid reuse), or None if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19]
    except OSError:
        return None


class Rig:
    def __init__(self, work: str | Path) -> None:
        self.work = Path(work).resolve()
        self.log, self.home = self.work / "log", self.work / "home"
        self.state_file = self.work / "rig.json"
        self.state = json.loads(self.state_file.read_text()) if self.state_file.exists() else {}

    def save(self, **changes: object) -> None:
        self.state.update(changes)
        self.state_file.write_text(json.dumps(self.state, indent=1))

    def up(
        self,
        claude: str,
        project: str = "/tmp/demo",
        untrusted: bool = False,
        inline: bool = False,
        hooks: bool = False,
        mcp: bool = False,
        settings: dict | None = None,
        env: dict | None = None,
    ) -> Rig:
        """Create the throw-away home and project, the namespaces and the stand-in model."""
        if self.work.exists() and any(self.work.iterdir()):
            raise FileExistsError(f"{self.work} is not empty")
        config_dir = self.home / ".claude"
        for directory in (self.log, config_dir, self.work / "project", self.work / "tmp", Path(project)):
            directory.mkdir(parents=True, exist_ok=True)
        self.reset_project()
        config = {"hasCompletedOnboarding": True, "theme": "dark"}
        settings = {
            "permissions": {"defaultMode": "default"},
            "tui": "default" if inline else "fullscreen",
            **(settings or {}),
        }
        if not untrusted:
            config["hasSeenAutoDefaultNudge"] = True
            config["customApiKeyResponses"] = {"approved": [API_KEY[-20:]], "rejected": []}
            config["projects"] = {project: {"hasTrustDialogAccepted": True}}
        if mcp:
            config["mcpServers"] = {"notes": {"command": sys.executable, "args": [str(HERE / "mcp.py")]}}
        if hooks:
            command = shlex.join([sys.executable, "-S", str(HERE / "hook.py"), str(self.log)])
            for event in HOOK_EVENTS:
                settings.setdefault("hooks", {}).setdefault(event, []).append(
                    {"hooks": [{"type": "command", "command": command}]}
                )
        (config_dir / ".claude.json").write_text(json.dumps(config))
        (config_dir / "settings.json").write_text(json.dumps(settings))
        script = 'ip link set lo up && mount --bind "$1" "$2" && shift 2 && exec "$@"'
        with open(self.log / "model.err", "w") as err:
            model = subprocess.Popen(
                [
                    "unshare",
                    "-nm" if os.geteuid() == 0 else "-rnm",
                    "sh",
                    "-c",
                    script,
                    "sh",
                    self.work / "project",
                    project,
                    sys.executable,
                    HERE / "model.py",
                    HERE / "scenarios.json",
                    self.log,
                    str(PORT),
                ],
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=err,
                stderr=err,
                start_new_session=True,
            )
        self.save(
            pid=model.pid, started=start_time(model.pid), claude=os.path.abspath(claude), project=project, env=env or {}
        )
        wait_until((self.log / "ready").exists, f"the stand-in model (see {self.log}/model.err)", 10)
        return self

    def reset_project(self) -> None:
        for name, text in PROJECT_FILES.items():
            (self.work / "project" / name).write_text(text)

    def running(self) -> bool:
        return "pid" in self.state and start_time(self.state["pid"]) == self.state["started"]

    def command(self, args: Sequence[str] = (), in_pane: bool = False) -> str:
        """Shell command that runs Claude Code inside the namespaces with a clean environment."""
        if not self.running():
            raise RuntimeError("the rig is not up")
        env = {
            "HOME": self.home,
            "CLAUDE_CONFIG_DIR": self.home / ".claude",
            "TMPDIR": self.work / "tmp",
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
            "DISABLE_AUTOUPDATER": 1,
            "DISABLE_TELEMETRY": 1,
            "DISABLE_ERROR_REPORTING": 1,
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": 1,
            **self.state["env"],
        }
        user = [] if os.geteuid() == 0 else ["-U", "--preserve-credentials"]
        # Started within the project, as in a worktree of it, the agent stays there.
        own = self.work / "project"
        stays = self.state["project"] == str(own) and Path.cwd().is_relative_to(own)
        folder = str(Path.cwd()) if stays else self.state["project"]
        enter = ["nsenter", "-t", str(self.state["pid"]), *user, "-n", "-m", "env", "-i", "-C", folder]
        pane = ' TERM="$TERM" TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" ' if in_pane else " "
        rest = [f"{k}={v}" for k, v in env.items()] + [self.state["claude"], *args]
        return "exec " + shlex.join(enter) + pane + shlex.join(rest)

    def tmux(self, *args: object, stdin=None) -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", self.state["socket"], "-f", "/dev/null", *map(str, args)],
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/sh"},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    def launch(self, socket: str, cols: int = 80, rows: int = 40, args: Sequence[str] = (), wait: str = "❯") -> str:
        """Start Claude Code in a new session of the tmux server at `socket`; returns the pane id."""
        self.close_pane()
        self.save(socket=os.path.abspath(socket))
        pane, pid = self.tmux(
            "new-session",
            "-d",
            "-P",
            "-F",
            "#{pane_id} #{pane_pid}",
            "-x",
            cols,
            "-y",
            rows,
            "-c",
            "/",
            self.command(args, in_pane=True),
        ).split()
        self.save(pane=pane, pane_pid=pid)
        self.wait_for(wait, 60)
        time.sleep(1)
        return pane

    def screen(self, *flags: str) -> str:
        return self.tmux("capture-pane", "-p", "-t", self.state["pane"], *flags)

    def wait_for(self, text: str, timeout: float = 30) -> None:
        wait_until(lambda: squeeze(text) in squeeze(self.screen()), repr(text), timeout)

    def keys(self, *keys: str) -> None:
        self.tmux("send-keys", "-t", self.state["pane"], *keys)

    def paste(self, text: str) -> None:
        buffer = "rig" + self.state["pane"]
        self.tmux("load-buffer", "-b", buffer, "-", stdin=text)
        self.tmux("paste-buffer", "-p", "-d", "-b", buffer, "-t", self.state["pane"])

    def say(self, text: str) -> None:
        before = squeeze(self.screen()).count(squeeze(text))
        self.paste(text)
        # An Enter that is read together with the paste becomes part of it.
        wait_until(lambda: squeeze(self.screen()).count(squeeze(text)) > before, "the pasted text")
        time.sleep(0.3)
        self.keys("Enter")

    def goto(self, name: str, settle: float = 1.0) -> None:
        """From an idle input box, play a scenario until its `wait` text is on screen."""
        scenario = json.loads((HERE / "scenarios.json").read_text())[name]
        self.reset_project()
        self.save(mark=len(self.records("received.jsonl")))
        requests = len(self.records("requests.jsonl"))
        self.say(scenario["say"])
        wait_until(
            lambda: any(r["scenario"] == name for r in self.records("requests.jsonl")[requests:]),
            f"the agent to request {name}",
        )
        self.wait_for(scenario["wait"])
        time.sleep(settle)

    def records(self, name: str) -> list[dict]:
        path = self.log / name
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def report(self, flush: bool = False) -> list[dict]:
        """What the model has received since the last goto."""
        if flush:  # a plain denial ends the turn, so its result only travels with the next message
            self.say("rig flush")
            wait_until(lambda: any("rig flush" in r["text"] for r in self.report()), "the flush message", 10)
        return self.records("received.jsonl")[self.state.get("mark", 0) :]

    def snapshot(self) -> tuple[str, dict]:
        """(screen with colours, pane facts), read in a single tmux call."""
        pane = self.state["pane"]
        out = self.tmux("display-message", "-p", "-t", pane, PANE_FORMAT, ";", "capture-pane", "-p", "-e", "-t", pane)
        facts, screen = out.split("\n", 1)
        cols, rows, x, y, visible, alternate, title, command = facts.split("\t")
        return screen, {
            "cols": int(cols),
            "rows": int(rows),
            "cursor": [int(x), int(y)],
            "cursor_visible": visible == "1",
            "alternate_screen": alternate == "1",
            "title": title,
            "current_command": command,
        }

    def close_pane(self) -> None:
        if self.state.get("pane"):
            try:  # a restarted tmux server reuses pane ids, so check that the pane is still ours
                pid = self.tmux("display-message", "-p", "-t", self.state["pane"], "#{pane_pid}").strip()
                if pid == self.state.get("pane_pid"):
                    self.tmux("kill-pane", "-t", self.state["pane"])
            except subprocess.CalledProcessError:
                pass  # it had already exited
            self.save(pane=None)

    def down(self) -> None:
        self.close_pane()
        if not self.running():
            return
        # Claude Code can leave background processes behind; all of them live in the rig's own namespace.
        namespace = os.readlink(f"/proc/{self.state['pid']}/ns/net")
        if namespace == os.readlink("/proc/self/ns/net"):
            raise RuntimeError("the stand-in model is not in a private network namespace")
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(process / "ns/net") == namespace:
                    os.kill(int(process.name), signal.SIGTERM)
            except OSError:
                pass  # gone already, or not ours to inspect


def main() -> None:
    argv, extra = sys.argv[1:], []
    if "--" in argv:
        argv, extra = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments after -- go to Claude Code.")
    parser.add_argument("work", help="directory that holds all of this instance's state")
    commands = parser.add_subparsers(dest="command", required=True)
    p = commands.add_parser("up", help="create the sandbox and start the stand-in model")
    p.add_argument("--claude", required=True, help="path of the Claude Code executable")
    p.add_argument("--project", default="/tmp/demo", help="path at which the agent sees WORK/project")
    p.add_argument("--untrusted", action="store_true", help="keep the folder-trust, API-key and auto-mode dialogs")
    p.add_argument("--inline", action="store_true", help="use the main-screen renderer, not the fullscreen one")
    p.add_argument("--hooks", action="store_true", help="log every hook to WORK/log/hooks.jsonl")
    p.add_argument("--mcp", action="store_true", help="add the `notes` MCP server")
    p.add_argument("--settings", type=json.loads, help="JSON for settings.json")
    p.add_argument("--env", type=json.loads, help="JSON object of extra environment variables")
    p = commands.add_parser("launch", help="start Claude Code in tmux and print the pane id")
    p.add_argument("--socket", required=True)
    p.add_argument("--cols", type=int, default=80)
    p.add_argument("--rows", type=int, default=40)
    commands.add_parser("goto", help="bring the pane to a scenario's prompt").add_argument("name")
    commands.add_parser("report", help="print what the model received").add_argument("--flush", action="store_true")
    commands.add_parser("capture", help="write PREFIX.ansi and PREFIX.json").add_argument("prefix")
    commands.add_parser("exec", help="run Claude Code on this terminal or pipe instead of in tmux")
    commands.add_parser("down", help="close the pane and stop the stand-in model")
    options = vars(parser.parse_args(argv))
    rig, command = Rig(options.pop("work")), options.pop("command")
    if command == "launch":
        print(rig.launch(args=extra, **options))
    elif command == "report":
        for record in rig.report(**options):
            print(json.dumps(record, ensure_ascii=False))
    elif command == "capture":
        screen, facts = rig.snapshot()
        Path(options["prefix"] + ".ansi").write_text(screen)
        Path(options["prefix"] + ".json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
    elif command == "exec":
        os.execvp("sh", ["sh", "-c", rig.command(extra, in_pane="TMUX_PANE" in os.environ)])
    else:
        getattr(rig, command)(**options)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"rig: {error}")
