"""Allocates, compiles, and starts and ends threads, until the file "stop" exists."""
import os, threading


def descend(depth):
    if depth == 0:
        yield eval("[str(i) for i in range(100)]")
    else:
        yield from descend(depth - 1)


print("ready", flush=True)
while not os.path.exists("stop"):
    threads = [threading.Thread(target=list, args=(descend(10 * i),)) for i in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
print("ok")
