"""frames.py main|thread|fork|throw: a stack through a callback from C, a generator, a long function
and names outside ASCII. Only the main thread keeps the GIL when it stops."""
import os, sys, threading, traceback
import probe

where = sys.argv[1]


def print_traceback():
    for frame in reversed(traceback.extract_stack()[:-1]):
        print(frame.name, frame.filename, frame.lineno, flush=True)


def größe():
    print_traceback(); probe.stop(where != "thread")


def 生成():
    yield [
        größe()
        for _ in range(1)
    ]


exec(compile("def long(n):\n" + "    n += 1\n\n" * 300 + "    next(生成())", "a 🐍/é.py", "exec"))


def outer():
    probe.call_back(lambda: long(0))


def catcher():
    try:
        yield
    except KeyError:
        outer()
        yield


def delegator():
    yield from catcher()


def thrower():
    generator = delegator()
    next(generator)
    generator.throw(KeyError())


if where == "throw":
    probe.call_back(thrower)
elif where == "thread":
    threading.Thread(target=outer).start()
elif where == "fork" and os.fork():
    os.wait()
else:
    outer()
