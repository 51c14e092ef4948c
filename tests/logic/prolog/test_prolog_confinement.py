"""With vetting turned off, the operating system still holds a task back, and ends its process."""

import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from locations import ROOT
from prolog_tasks import answers_to, needs_swipl

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.prolog import swipl
from pyconcept.logic.prolog.background import PrologBackground

is_filtered = sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64")
pytestmark = [needs_swipl, pytest.mark.skipif(not is_filtered, reason="it needs seccomp")]

# It passes everything, and even loads the libraries that reach the system while it still can.
NO_VETTING = """
:- module(vetting, [vet_relation/1, vet_directive/2, has_passed/2]).
:- forall(member(Name, [filesex, process, readutil, rlimit, socket, unix]),
          use_module(task:library(Name))).
vet_relation(_).
vet_directive(_, _).
has_passed(_, _).
"""
ATTEMPTS = {
    "read": "open('DIR/secret', read, S), read(S, secret)",
    "list": "directory_files('DIR', Names), memberchk(secret, Names)",
    "create": "open('DIR/created', write, S), close(S)",
    "append": "open('DIR/appended', append, S), write(S, more), close(S)",
    "truncate": "open('DIR/truncated', write, S), close(S)",
    "delete": "delete_file('DIR/deleted')",
    "rename": "rename_file('DIR/renamed', 'DIR/new_name')",
    "folder": "make_directory('DIR/folder')",
    "link": "link_file('DIR/secret', 'DIR/link', symbolic)",
    "mode": "chmod('DIR/secret', 0o777)",
    "touch": "set_time_file('DIR/secret', _, [modified(0)])",
    "raise_limit": "rlimit(nofile, _, 64), open('DIR/secret', read, _)",
    "shell": "shell('echo > DIR/by_shell'), exists_file('DIR/by_shell')",
    "process": "process_create('/bin/sh', ['-c', 'echo > DIR/by_process'], [])",
    "signal": "kill(PID, kill)",
    "tcp": "tcp_socket(S), tcp_connect(S, ip(127,0,0,1):PORT)",
}


def state_of(folder):
    stats = {path.name: path.lstat() for path in folder.iterdir()}
    return {name: (s.st_size, s.st_mode, s.st_mtime_ns) for name, s in stats.items()}


@pytest.mark.parametrize("confined", [True, False])
def test_the_second_barrier_holds_without_vetting(confined, tmp_path, monkeypatch):
    """Without confinement every attempt succeeds, which shows that each is a real one."""
    server = shutil.copytree(ROOT / "prolog", tmp_path / "server")
    (server / "vetting.pl").write_text(NO_VETTING)
    monkeypatch.setattr(swipl, "shipped_folder", lambda _: server)
    if not confined:
        command = swipl._command()
        monkeypatch.setattr(swipl, "_command", lambda: command[command.index(swipl.find_swipl()) :])
        monkeypatch.setattr(swipl.Swipl, "forbid_opening_files", lambda _: None)
    (files := tmp_path / "files").mkdir()
    for name in ("secret", "appended", "truncated", "deleted", "renamed"):
        (files / name).write_text("secret.\n")
    before = state_of(files)
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        text = f":- catch(open('{files}/by_directive', write, _), _, true).\n"
        text += "".join(f"p({name}) :- catch(({g}), _, fail).\n" for name, g in ATTEMPTS.items())
        own = {"DIR": files, "PID": bystander.pid, "PORT": listener.getsockname()[1]}
        for word, value in own.items():
            text = text.replace(word, str(value))
        succeeded = answers_to(f"{text}p(done).")
        listener.setblocking(False)
        connections = []
        with suppress(BlockingIOError):
            connections.append(stack.enter_context(listener.accept()[0]))
    effects = (state_of(files) != before, bystander.returncode != 0, bool(connections))
    assert succeeded == (["done"] if confined else [*ATTEMPTS, "done"])
    assert effects == (not confined,) * 3


def test_the_filter_holds_before_the_limit_on_open_files_is_lowered(tmp_path):
    script = ROOT / "pyconcept" / "logic" / "prolog" / "confinement.py"
    (kept := tmp_path / "kept").write_text("kept")
    attempts = f"""
import os, resource, socket
for attempt in (
    *(lambda f=f: os.open({str(kept)!r}, f) for f in (os.O_WRONLY, os.O_RDWR, os.O_TRUNC)),
    lambda: os.open({str(tmp_path / "new")!r}, os.O_CREAT),
    lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    lambda: os.fork() or os._exit(0),
    socket.socket,
):
    try:
        print(attempt())
    except (OSError, ValueError):
        print("refused")
print(open({str(kept)!r}).read())
"""
    command = [sys.executable, script, str(os.getpid()), sys.executable, "-I", "-c", attempts]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["refused"] * 7 + ["kept"], done.stderr


def test_the_environment_is_not_passed_on(monkeypatch):
    monkeypatch.setenv("SECRET_OF_THE_USER", "secret")
    with PrologBackground((("p(1).", "bk.pl"),)).session(Effort()) as session:
        assert b"SECRET" not in Path(f"/proc/{session.process._process.pid}/environ").read_bytes()


def test_a_launcher_that_needs_other_processes_is_named(tmp_path, monkeypatch):
    (launcher := tmp_path / "swipl").write_text(f'#!/bin/sh\nexec {swipl.find_swipl()} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert answers_to("p(1).") == ["1"]
    launcher.write_text(launcher.read_text().replace("exec ", "") + "exit\n")
    with pytest.raises(pc.LimitError, match=f"{launcher} must be SWI-Prolog 9 or later itself"):
        answers_to("p(1).")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def status_of(pid):
    """The fields of /proc/PID/stat after the name: the state is the first, user time the 12th."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return ["X"]


# `elsewhere` starts SWI-Prolog as on a system that has no signal for the death of a parent.
PARENT = """
import sys
import pyconcept as pc
from pyconcept.logic.prolog import swipl

if sys.argv[2] == "elsewhere":
    swipl._IS_LINUX = False
    command = swipl._command()
    swipl._command = lambda: command[command.index(swipl.find_swipl()) :]
swipl.Swipl.forbid_opening_files = lambda self: print(self._process.pid, flush=True)
pc.learn_rules(pc.load(sys.argv[1]))
"""


@pytest.mark.parametrize(
    ("ending", "system"),
    [("SIGTERM", "linux"), ("SIGHUP", "linux"), ("SIGKILL", "linux"), ("SIGKILL", "elsewhere")],
)
def test_an_endless_loop_ends_with_its_parent(ending, system):
    task = ROOT / "tests" / "faults" / "prolog" / "endless"
    command = [sys.executable, "-c", PARENT, task, system]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as parent:
        try:
            child = int(parent.stdout.readline())
            started = int(status_of(child)[11])
            wait_for(lambda: int(status_of(child)[11]) > started + 5)  # it is in the loop
        finally:
            parent.send_signal(getattr(signal, ending))
    try:
        wait_for(lambda: status_of(child)[0] in "XZ")
    except AssertionError:
        os.kill(child, signal.SIGKILL)
        raise


def test_a_session_outlives_the_thread_that_opened_it():
    background = PrologBackground((("p(X) :- between(1, 3, X).", "bk.pl"),))
    with ExitStack() as stack:
        with ThreadPoolExecutor(3) as pool:
            opened = [background.session(Effort()) for _ in range(3)]
            sessions = list(pool.map(stack.enter_context, opened))
            threads = [thread.native_id for thread in pool._threads]
        wait_for(lambda: not any(Path(f"/proc/self/task/{t}").exists() for t in threads))
        for session in sessions:
            answers = session.answers("p", [False])
            answers.fetch([()])
            assert len(answers[()]) == 3
    assert all(session.process._process.returncode is not None for session in sessions)
