import gc
import weakref
import ext


class Node:
    def __init__(self):
        self.root = self


gc.collect()
for _ in range(3):
    (target,) = ext.wrap_target(weakref.ref(Node()))
    assert target is None or target.root is target, "CORRUPT"
print("ok")
