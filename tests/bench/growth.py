"""growth.py make: large projects in the home. growth.py cover: how long .git/config lies open."""
import os
import shutil
import statistics
import subprocess
import sys
import time


def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


def add_submodule(top, name):
    folder = f"{top}/.git/modules/{name}"
    for part in "hooks", "info", "objects", "refs":
        os.makedirs(f"{folder}/{part}")
    write(f"{folder}/HEAD", "ref: refs/heads/main\n")
    write(f"{folder}/config", f"[core]\n\tworktree = ../../../{name}\n")
    write(f"{top}/{name}/.git", f"gitdir: ../.git/modules/{name}\n")


def add_worktree(top, name):
    folder = f"{top}/.git/worktrees/{name}"
    write(f"{folder}/HEAD", "ref: refs/heads/main\n")
    write(f"{folder}/commondir", "../..\n")
    write(f"{folder}/gitdir", f"{top}/{name}/.git\n")
    write(f"{top}/{name}/.git", f"gitdir: {folder}\n")


def make(count):
    home = os.environ["HOME"]
    names = [f"n{i}" for i in range(count)]
    folders = [f"{home}/folders{count}/{name}" for name in names]
    repositories = [f"{home}/repositories{count}/{name}" for name in names[:count // 5]]
    for top in f"{home}/submodules{count}", f"{home}/worktrees{count}", *repositories:
        subprocess.run(["git", "init", "-q", top], check=True)
    for name, folder in zip(names, folders):
        add_submodule(f"{home}/submodules{count}", name)
        add_worktree(f"{home}/worktrees{count}", name)
        os.makedirs(folder)
    launchers = {"grants": folders, "repositories": repositories,
                 "hosts": [f"--allow-host={name}.test" for name in names],
                 "submodules": ["--cd", f"{home}/submodules{count}"],
                 "worktrees": ["--cd", f"{home}/worktrees{count}"]}
    for name, words in launchers.items():
        workspace = [] if "--cd" in words else ["--cd", f"{home}/project"]
        subprocess.run(["scopeshelf", "new", f"{name}{count}", *workspace, *words], check=True,
                       stdin=subprocess.DEVNULL)


def cover(top):
    config = os.path.expanduser(f"~/{top}/.git/config")
    sandbox = subprocess.Popen(["scopeshelf", "run", f"~/{top}", "--", "cat", "-u", "-"],
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    sandbox.stdin.write(b"\n")
    sandbox.stdout.readline()
    inside = "/proc/%d/root" % int(subprocess.check_output(["pgrep", "-nxf", "cat -u -"])) + config
    delays = []
    for _ in range(21):
        time.sleep(0.3)
        shutil.copy(config, config + ".new")
        start = time.perf_counter()
        os.rename(config + ".new", config)
        while not os.path.islink(inside):
            os.sched_yield()
        delays.append(time.perf_counter() - start)
    sandbox.communicate()
    print("=%f" % (statistics.median(delays) * 1000))


if sys.argv[1] == "make":
    make(100)
    make(1000)
else:
    cover(sys.argv[2])
