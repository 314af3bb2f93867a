"""The deployment folder: nothing of the user's is lost, whatever happens."""

import errno
import json
import multiprocessing
import os
import signal
from pathlib import Path

import pytest

from bpgen import BpgenError
from bpgen.output import Difference, find_differences, write, writer
from bpgen.terraform import Rendered

OLD = Rendered({"main.tf.json": b"old\n", "modules/a/main.tf": b"a\n", "same": b"same\n"}, {})
NEW = Rendered({"main.tf.json": b"new\n", "modules/b/main.tf": b"b\n", "same": b"same\n"}, {})
USERS = {
    "terraform.tfstate": b"state",
    ".terraform.lock.hcl": b"lock",
    "mine.tf": b"mine",
    "modules/a/notes.md": b"notes",
}
MANIFEST = ".bpgen-manifest.json"
STEPS = range(4)  # the files that differ between OLD and NEW, and the manifest


def contents(folder):
    files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    return {name: p.read_bytes() for name, p in files.items() if not name.startswith(".bpgen-work")}


@pytest.fixture
def folder(tmp_path):
    write(OLD, tmp_path)
    for name, data in USERS.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


def holds(folder, rendered):
    found = contents(folder)
    return found.pop(MANIFEST) and found == {**rendered.files, **USERS}


def test_only_its_own_stale_files_go(folder):
    write(NEW, folder, force=True)
    assert holds(folder, NEW)


def test_emptied_folders_go(tmp_path):
    write(OLD, tmp_path)
    write(NEW, tmp_path)
    assert not (tmp_path / "modules/a").exists()


def test_an_unchanged_render_touches_nothing(folder):
    before = (folder / "main.tf.json").stat()
    assert write(OLD, folder) == []
    assert (folder / "main.tf.json").stat().st_ino == before.st_ino


def test_compare_names_each_kind_and_writes_nothing(folder):
    (folder / "same").write_bytes(b"edited")
    before = contents(folder)
    assert find_differences(NEW, folder) == [
        Difference("main.tf.json", "stale"),
        Difference("modules/a/main.tf", "orphaned"),
        Difference("modules/b/main.tf", "missing"),
        Difference("same", "edited"),
        Difference(MANIFEST, "stale"),
    ]
    assert contents(folder) == before


@pytest.mark.parametrize("path", ["main.tf.json", "modules/a/main.tf"])
def test_a_hand_edit_needs_force_and_is_kept(path, folder):
    (folder / path).write_bytes(b"my edit")
    before = contents(folder)
    with pytest.raises(BpgenError, match="edited by hand"):
        write(NEW, folder)
    assert contents(folder) == before

    write(NEW, folder, force=True)
    assert holds(folder, NEW)
    assert list(contents(writer.backup_folder(folder)).values()) == [b"my edit"]


def test_windows_line_ends_are_no_hand_edit(folder):
    (folder / "main.tf.json").write_bytes(b"old\r\n")
    assert write(OLD, folder) == [Difference("main.tf.json", "stale")]
    assert holds(folder, OLD)


@pytest.mark.parametrize("make", [Path.touch, lambda path: path.symlink_to("../../mine.tf")])
def test_even_force_leaves_the_users_file(make, folder):
    (folder / "modules/b").mkdir()
    make(folder / "modules/b/main.tf")
    before = contents(folder)
    with pytest.raises(BpgenError, match="not written by bpgen"):
        write(NEW, folder, force=True)
    assert contents(folder) == before


def test_a_manifest_cannot_claim_state_or_outside_files(tmp_path):
    folder = tmp_path / "deployment"
    write(OLD, folder)
    manifest = json.loads((folder / MANIFEST).read_text())
    claimed = ["terraform.tfstate", "prod.tfvars", "../outside", str(tmp_path / "absolute")]
    for path in claimed:
        (folder / path).write_bytes(b"old\n")
        manifest["files"][path] = manifest["files"]["main.tf.json"]
    (folder / MANIFEST).write_text(json.dumps(manifest))

    write(NEW, folder, force=True)
    assert all((folder / path).exists() for path in claimed)


@pytest.mark.parametrize(
    ("text", "words"), [("<<<<<<< HEAD", "damaged"), ('{"version": 3}', "newer bpgen")]
)
def test_an_unreadable_manifest_stops_the_render(text, words, folder):
    (folder / MANIFEST).write_text(text)
    with pytest.raises(BpgenError, match=words):
        write(NEW, folder)
    assert (folder / "main.tf.json").read_bytes() == b"old\n"


def at_call(monkeypatch, function, number, action):
    real, calls = getattr(writer, function), iter(range(1000))

    def sabotaged(*arguments):
        if next(calls) == number:
            action()
        real(*arguments)

    monkeypatch.setattr(writer, function, sabotaged)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("function", ["_write_file", "_put"])
@pytest.mark.parametrize(
    "error",
    [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()],
    ids=["full", "interrupt"],
)
def test_failure_leaves_the_old_output_whole(function, step, error, folder, monkeypatch):
    def fail():
        raise error

    before = contents(folder)
    at_call(monkeypatch, function, step, fail)
    with pytest.raises((BpgenError, KeyboardInterrupt)):
        write(NEW, folder)
    assert contents(folder) == before


def in_processes(*jobs):
    processes = [multiprocessing.get_context("fork").Process(target=job) for job in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


forks = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@forks
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("afterwards", [OLD, NEW], ids=["back", "forward"])
def test_a_kill_needs_no_repair(step, afterwards, folder, monkeypatch):
    def killed():
        at_call(monkeypatch, "_put", step, lambda: os.kill(os.getpid(), signal.SIGKILL))
        write(NEW, folder)

    assert in_processes(killed) == [-signal.SIGKILL]
    write(afterwards, folder)
    assert holds(folder, afterwards)


@forks
def test_renders_at_once_take_turns(folder):
    jobs = [lambda r=rendered: [write(r, folder) for _ in range(5)] for rendered in (OLD, NEW)]
    assert in_processes(*jobs) == [0, 0]
    assert holds(folder, OLD) or holds(folder, NEW)


@forks
def test_a_read_only_folder_is_an_ordinary_error(folder):
    def as_nobody():
        os.chdir(folder)
        if os.geteuid() == 0:  # permissions do not bind root
            os.setuid(65534)
        try:
            write(NEW, Path())
        except BpgenError as error:
            os._exit(7 if "Permission denied" in str(error) else 1)

    before = contents(folder)
    folders = [folder, folder / ".bpgen-work"]
    for each in folders:
        each.chmod(0o555)
    assert in_processes(as_nobody) == [7]
    assert contents(folder) == before
    for each in folders:
        each.chmod(0o755)


def test_a_file_left_empty_by_a_power_cut_is_written_again(folder):
    (folder / "main.tf.json").write_bytes(b"")
    write(OLD, folder)
    assert holds(folder, OLD)
