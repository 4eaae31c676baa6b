"""lines.py SEED: runs a random function whose lines jump far, run backwards and hold much code. Each
of its calls of the probe first prints the line that Python gives it."""
import random, sys
import probe

rng = random.Random(int(sys.argv[1]))


def here():
    print(sys._getframe(1).f_lineno)
    return True


def gap():
    return "\n" * rng.choice([1, 1, 2, 126, 127, 128, 129, 255, 256, rng.randrange(1, 3000)])


def stop():
    return "(" + "n, " * rng.choice([0, 1, 28, 130, 400]) + "probe.stop(here()),)"


def statement():
    return rng.choice([
        f"    {stop()}",
        f"    ({stop()}{gap()}if not {stop()}[-1]{gap()}else 0)",
        f"    for _ in [0]:{gap()}        {stop()}",
        f"    try:{gap()}        1 / n{gap()}    except Exception:{gap()}        {stop()}",
    ]) + gap()


exec(compile("def f(n):\n" + "".join(statement() for _ in range(60)) + "f(0)", "random", "exec"))
