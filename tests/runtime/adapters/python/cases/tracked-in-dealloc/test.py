import gc
import ext

closed = []


class Resource:
    def __del__(self):
        closed.append({"closed"})


gc.collect()
for _ in range(5):
    ext.box(Resource())
assert len(closed) == 5, "CORRUPT"
print("ok")
