"""Deadlocks, after printing each thread's traceback as "TID FUNCTION LINE", innermost first."""
import os
import sys
import threading
import traceback

taken = threading.Lock()
taken.acquire()
arrived = threading.Semaphore(0)


def report():
    for frame, line in traceback.walk_stack(sys._getframe(1)):
        os.write(1, f"{threading.get_native_id()} {frame.f_code.co_name} {line}\n".encode())


def block(then):
    report(), then(), taken.acquire()


def descend(depth):
    if depth:
        sorted([depth - 1], key=descend)
    block(arrived.release)


for depth in (0, 3):
    threading.Thread(target=descend, args=(depth,)).start()
    arrived.acquire()
block(lambda: print("ready", os.getpid(), flush=True))
