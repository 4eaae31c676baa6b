"""Allocates, and starts and ends threads, until there is a file named "stop"."""
import os
import threading


def allocate(depth):
    return allocate(depth - 1) if depth else len({str(i): [i] for i in range(500)})


def work():
    print("ready", os.getpid(), flush=True)
    while not os.path.exists("stop"):
        threads = [threading.Thread(target=allocate, args=(depth,)) for depth in (3, 30)]
        for thread in threads:
            thread.start()
        assert allocate(10) == 500
        for thread in threads:
            thread.join()


work()
print("ok")
