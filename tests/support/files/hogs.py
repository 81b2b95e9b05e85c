"""usage: hogs.py WAY AMOUNT [then-exit]

Takes about AMOUNT MiB of memory, or AMOUNT processes, and never more. Then it holds them until it
is killed, or for a minute. With then-exit, it prints "held" and lets go.
"""
import ctypes, mmap, os, sys, threading, time

MIB = 1 << 20
way, amount, exits = sys.argv[1], int(sys.argv[2]), len(sys.argv) > 3
libc = ctypes.CDLL(None)
kept = []
released, release = os.pipe()


def hold():
    if exits:
        print("held", flush=True)
    else:
        time.sleep(60)
    os._exit(0)


def take(count=amount):
    for _ in range(count):
        kept.append(b"x" * MIB)


def rest():
    """For a fork: stays for as long as the first process would have."""
    if exits:
        os.close(release)
        os.read(released, 1)
    else:
        time.sleep(60)
    os._exit(0)


def retry(start):
    """Gives up after a minute, as hold() does."""
    for _ in range(6000):
        try:
            return start()
        except (BlockingIOError, RuntimeError):
            time.sleep(0.01)
    os._exit(1)


def fork():
    return retry(os.fork)


def orphan(work):
    """Runs work() in a process whose parent has exited, and returns its new process group."""
    child = fork()
    if child == 0:
        os.setsid()
        if fork() == 0:
            work()
            rest()
        os._exit(0)
    os.waitpid(child, 0)
    return child


def lives(group):
    try:
        os.killpg(group, 0)
    except OSError:
        return False
    return True


def memory_plain():
    take()


def memory_undumpable():
    libc.prctl(4, 0, 0, 0, 0)
    take()


def memory_forks():
    for _ in range(amount // 10):
        if fork() == 0:
            take(10)
            rest()


def memory_orphan():
    orphan(take)
    os._exit(0)


def memory_headless():
    """The first thread exits, and another takes the memory."""
    threading.Thread(target=lambda: (time.sleep(0.1), take(), hold())).start()
    libc.pthread_exit(None)


def fill(mapping):
    kept.append(mapping)
    for _ in range(amount):
        mapping.write(b"x" * MIB)


def memory_shared():
    fill(mmap.mmap(-1, amount * MIB))


def memory_memfd():
    fd = os.memfd_create("hog")
    for _ in range(amount):
        os.write(fd, b"x" * MIB)


def memory_segments():
    """System V segments, which are detached, and go with the sandbox's IPC namespace."""
    libc.shmat.restype = ctypes.c_void_p
    for _ in range(amount):
        address = libc.shmat(libc.shmget(0, MIB, 0o600), None, 0)
        ctypes.memset(address, 1, MIB)
        libc.shmdt(ctypes.c_void_p(address))


def memory_once():
    """AMOUNT three times over, and each shared with seven forks."""
    take()
    fill(mmap.mmap(-1, amount * MIB))
    with open("/dev/shm/hog", "w+b") as file:
        file.truncate(amount * MIB)
        fill(mmap.mmap(file.fileno(), 0))
    for _ in range(7):
        if fork() == 0:
            for mapping in kept[-2:]:
                mapping.find(b"y", 0)
            rest()


def processes_loop():
    for _ in range(amount):
        if fork() == 0:
            rest()


def processes_tree():
    """Every process keeps forking, until there are AMOUNT."""
    first = os.getpid()
    for _ in range(amount.bit_length() - 1):
        fork()
    if os.getpid() != first:
        rest()


def processes_orphans():
    """Replaces those that are ended, or the loop could run out while the first are being ended."""
    groups = []
    for _ in range(6000):
        groups = [*filter(lives, groups), orphan(lambda: None)]
        if len(groups) == amount:
            return
        time.sleep(0.005)


def processes_threads():
    threading.stack_size(256 << 10)
    for _ in range(amount):
        retry(lambda: threading.Thread(target=time.sleep, args=(60,), daemon=True).start())


globals()[way.replace("-", "_")]()
hold()
