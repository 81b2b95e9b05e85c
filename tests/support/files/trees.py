"""Random trees and random damage, for the tests of undo.

Usage: trees.py make|damage SEED, or trees.py show. Each acts on the current folder.
"""
import hashlib
import os
import random
import stat
import sys

NAMES = [b"a", b"b", b"c", b"a.b", b"a b", b"-rf", b"new\nline", b"\x1b[2J", "B\u00fcro".encode(), b".hidden", b"x" * 255]
if sys.platform != "darwin":
    NAMES.append(b"\xff\xfe")


def paths():
    for folder, folders, files in os.walk(b"."):
        folders.sort()
        yield from (os.path.join(folder, name) for name in sorted(folders + files))


def create(path, depth):
    kind = random.choice(["file"] * 4 + ["folder"] * 2 + ["link"])
    if kind == "link":
        os.symlink(random.choice([os.path.expanduser(b"~/bait"), os.path.expanduser(b"~/bait/file"), b"a", b".."]), path)
    elif kind == "file":
        with open(path, "wb") as file:
            file.write(random.randbytes(random.choice([0, 1, 100, 65536, 70000])))
        os.chmod(path, random.choice([0o644, 0o600, 0o755, 0o444]))
    else:
        os.mkdir(path)
        for name in random.sample(NAMES, random.randrange(5) if depth < 3 else 0):
            create(os.path.join(path, name), depth + 1)
        os.chmod(path, random.choice([0o755, 0o700, 0o555]))


def remove(path):
    if not stat.S_ISDIR(os.lstat(path).st_mode):
        return os.unlink(path)
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        remove(os.path.join(path, name))
    os.rmdir(path)


def damage(path):
    old = os.lstat(path)
    act = random.choice(["remove", "swap", "close", "rewrite", "rewrite", "add", "move"])
    if act in ("remove", "swap"):
        remove(path)
    if act == "swap":
        create(path, 1)
    elif act == "close" and not stat.S_ISLNK(old.st_mode):
        os.chmod(path, 0)
    elif act == "rewrite" and stat.S_ISREG(old.st_mode):
        with open(path, "r+b") as file:
            file.write(random.randbytes(old.st_size))
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    elif act == "add":
        create(path[:200] + b"+", 1)
    elif act == "move":
        os.rename(path, random.choice(NAMES)[:200] + b"~")


def show(path):
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return print(path, "->", os.readlink(path))
    os.chmod(path, mode & 0o777 | 0o500)
    if stat.S_ISDIR(mode):
        print(path, oct(mode))
        for name in sorted(os.listdir(path)):
            show(os.path.join(path, name))
    else:
        with open(path, "rb") as file:
            print(path, oct(mode), hashlib.sha256(file.read()).hexdigest())
    os.chmod(path, mode & 0o777)


if sys.argv[1] == "show":
    show(b".")
    sys.exit()
random.seed(sys.argv[2])
if sys.argv[1] == "make":
    for name in NAMES:
        create(name, 0)
    os.mkdir("wide")
    for number in range(300):
        with open("wide/%d" % number, "w") as file:
            file.write(str(number % 7))
else:
    for _ in range(25):
        try:
            damage(random.choice([path for path in paths() if not path.startswith(b"./wide/") or path.endswith(b"99")] or [b"a"]))
        except OSError:
            pass
