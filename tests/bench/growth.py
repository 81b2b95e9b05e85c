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


INSIDE = """import os, sys, time
print(flush=True)
for line in sys.stdin:
    while not os.path.islink(".git/config"):
        os.sched_yield()
    print(time.monotonic() - float(line), flush=True)
"""


def cover(top):
    os.chdir(os.path.expanduser(f"~/{top}"))
    sandbox = subprocess.Popen(["scopeshelf", "run", ".", "--", "python3", "-c", INSIDE],
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    sandbox.stdout.readline()
    delays = []
    for _ in range(21):
        time.sleep(0.5)
        shutil.copy(".git/config", ".git/config.new")
        start = time.monotonic()
        os.rename(".git/config.new", ".git/config")
        sandbox.stdin.write(b"%f\n" % start)
        delays.append(float(sandbox.stdout.readline()))
    sandbox.communicate()
    print("=%f" % (statistics.median(delays) * 1000))


if sys.argv[1] == "make":
    make(100)
    make(1000)
else:
    cover(sys.argv[2])
