"""Applying a stage: each staged type over each type in the workspace, and applying interrupted."""

import itertools
import shutil
import signal

import pytest
from stage_support import TEXT, conflicts, resolve, run_folder, shell, staged, tree, write
from support import eventually

KINDS = ["absent", "file", "link", "folder"]
# As (copied, staged, in the workspace). Every other way for both sides to change it is a conflict.
FITTING = {
    *((old, "absent", "absent") for old in KINDS),
    *((old, "folder", mine) for old in KINDS for mine in ("absent", "folder")),
    *(("folder", new, "absent") for new in KINDS),
    ("folder", "absent", "folder"),
    ("folder", "absent", "file"),
}


def make(kind, word):
    """A script that makes `x` an entry of that kind, told from others by `word`."""
    return "rm -rf x; " + {
        "absent": "true",
        "file": f"echo {word} > x",
        "link": f"ln -s ../scratch/{word} x",
        "folder": f"mkdir -p x/in; echo {word} > x/in/{word}",
    }[kind]


def tree_after(palms, script):
    """What `script` makes of the workspace when it runs with no stage."""
    twin = palms.root / "twin"
    shutil.copytree(palms.workspace, twin, symlinks=True)
    shell(palms, f"cd {twin}; {script}")
    return tree(twin)


@pytest.fixture(autouse=True)
def outside(palms):
    """Where the links lead. No test may change it."""
    folders = [palms.scratch / word for word in ("old", "new", "mine")]
    for folder in folders:
        write(folder, {"in/old": "old\n", "in/new": "outside\n"})
    before = [tree(folder) for folder in folders]
    yield
    assert [tree(folder) for folder in folders] == before


@pytest.mark.parametrize("apply", ["ack", "auto"])
@pytest.mark.parametrize("old, new", itertools.product(KINDS, KINDS))
def test_each_type_replaces_each_type(palms, old, new, apply):
    shell(palms, make(old, "old"))
    expected = tree_after(palms, make(new, "new"))
    record = staged(palms, make(new, "new"), apply=apply)
    assert conflicts(record) == []
    if apply == "ack":
        assert resolve(palms, record, "apply").code == 0
    assert tree(palms.workspace) == expected
    assert not (run_folder(palms, record) / "stage").exists()
    kept = {"file": "x", "link": "x.link", "folder": "x/in/old"}.get(old)
    assert not kept or "old" in (run_folder(palms, record) / "replaced" / kept).read_text()


@pytest.mark.parametrize("old, new, mine", [
    cell for cell in itertools.product(KINDS, KINDS, KINDS)
    if cell[:2] != ("absent", "absent") and (cell[0], cell[2]) != ("absent", "absent")])
def test_what_the_user_put_there_meanwhile_survives(palms, old, new, mine):
    shell(palms, make(old, "old"))
    record = staged(palms, make(new, "new"))
    shell(palms, make(mine, "mine"))
    before = tree(palms.workspace)
    foreseen = conflicts(palms.show(record["run_id"]))
    reply = resolve(palms, record, "apply")
    after = tree(palms.workspace)
    assert conflicts(reply.record) == foreseen
    fits = (old, new, mine) in FITTING
    assert reply.code == (0 if fits else 1), reply
    assert before.items() <= after.items()
    assert ("x/in/new" in after) == (fits and new == "folder")
    assert fits or after == before


@pytest.mark.parametrize("script", ["chmod 755 a", "chmod 444 a; chmod 700 d",
                                    "echo x >> a; chmod u+x a", "mkdir -m 750 e; mv a d/b",
                                    "printf '\\0\\1' > $'\\xff\\n'; ln -s nowhere l"])
def test_modes_and_odd_entries(palms, script):
    shell(palms, "echo a > a; mkdir d")
    expected = tree_after(palms, script)
    assert resolve(palms, staged(palms, script), "apply").code == 0
    assert tree(palms.workspace) == expected


@pytest.mark.parametrize("run, user", [("chmod u+x a", "echo mine >> a; chmod o-r a"),
                                       ("echo new >> a", "chmod 700 a")])
def test_a_change_of_mode_merges_with_an_edit(palms, run, user):
    write(palms.workspace, {"a": TEXT})
    record = staged(palms, run)
    shell(palms, user)
    expected = tree_after(palms, run)
    assert resolve(palms, record, "apply").code == 0
    assert tree(palms.workspace) == expected


@pytest.mark.parametrize("new", ["absent", "file", "link"])
def test_a_folder_with_ignored_files_is_never_deleted(palms, new):
    write(palms.workspace, {".gitignore": "*.db", "x/known": "", "x/data.db": "precious"})
    record = staged(palms, make(new, "new"))
    assert resolve(palms, record, "apply").code == (0 if new == "absent" else 1)
    resolve(palms, record, "keep-task")
    assert [path.name for path in (palms.workspace / "x").iterdir()] == ["data.db"]


def test_an_ignored_file_is_not_overwritten_by_one_that_the_run_unignored(palms):
    write(palms.workspace, {".gitignore": ".env", ".env": "precious"})
    record = staged(palms, "rm .gitignore; echo new > .env", apply="auto")
    assert conflicts(record) == [".env"] and (palms.workspace / ".env").read_text() == "precious"


def test_not_even_keep_task_follows_a_link_out(palms):
    shell(palms, make("folder", "old"))
    record = staged(palms, make("folder", "new"))
    shell(palms, make("link", "old"))
    reply = resolve(palms, record, "keep-task")
    assert reply.code == 1 and conflicts(reply.record) == ["x/in/new", "x/in/old"]


def test_a_killed_apply_tears_nothing_and_is_finished_by_repeating_it(palms):
    names = [f"{number:03}.txt" for number in range(150)]
    filler = "filler\n" * 2000
    write(palms.workspace, dict.fromkeys(names, TEXT + filler))
    record = staged(palms, "sed -i '2a staged' *.txt")
    # Merged a second time, the staged line would collide with its neighbour or come twice.
    old = TEXT.replace("line 3", "edited") + filler
    new = old.replace("edited", "staged\nedited")
    write(palms.workspace, dict.fromkeys(names, old))

    def contents():
        return [(palms.workspace / name).read_text() for name in names]

    interrupted = 0
    for _ in range(8):
        if old not in contents():
            break
        next_file = palms.workspace / names[contents().index(old)]
        call = palms.background("resolve", record["run_id"], "apply")
        eventually(lambda: next_file.read_text() != old)
        call.signal(signal.SIGKILL)
        call.finish()
        assert set(contents()) <= {old, new}
        interrupted += old in contents()
    assert interrupted
    assert resolve(palms, record, "apply").code == 0
    assert set(contents()) == {new} and sorted(tree(palms.workspace)) == names
    assert not (run_folder(palms, record) / "stage").exists()
