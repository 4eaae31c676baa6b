"""Threads that wait for locks. The argument names the scene."""
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable


class Guarded(type(threading.RLock())):  # type: ignore[misc]
    """A subclass keeps the layout of its base."""


def start(name: str, work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name=name, daemon=True)
    thread.start()
    return thread


def ring(label: str, locks: list, wait: Callable[..., object]) -> list[threading.Thread]:
    """Each thread takes one lock, and then waits for the next."""
    seated = threading.Barrier(len(locks))

    def take(seat: int) -> None:
        locks[seat].acquire()
        seated.wait()
        wait(locks[(seat + 1) % len(locks)])

    return [start(f"stuck {label}{seat}", take, seat) for seat in range(len(locks))]


def enter(lock: threading.RLock) -> None:
    with lock:
        pass


def locks() -> None:
    threads = ring("é", [threading.RLock(), Guarded(), threading.RLock()], enter)
    vars(threads[0])  # this moves its attributes into a dict
    ring("plain", [threading.Lock(), threading.Lock()], lambda lock: lock.acquire())
    ring("timed", [threading.RLock(), threading.RLock()], lambda lock: lock.acquire(timeout=600))
    start("unnamed", time.sleep, 600).name = "idle renamed"


def gil() -> None:
    """A call through PyDLL keeps the GIL, as an extension's would."""
    mutex = ctypes.create_string_buffer(64)
    locked = threading.Event()

    def own() -> None:
        ctypes.CDLL(None).pthread_mutex_lock(mutex)
        locked.set()
        while True:
            time.sleep(0.001)

    start("stuck owner", own)
    locked.wait()
    threading.current_thread().name = "stuck main"
    ctypes.PyDLL(None).pthread_mutex_lock(mutex)


print("ready", os.getpid(), flush=True)
{"locks": locks, "gil": gil}[sys.argv[1]]()
time.sleep(600)
