"""Threads that come and go, with cycles, finalizers and callbacks from C, and a forked child."""
import concurrent.futures, json, os, sqlite3, weakref


class Node:
    def __init__(self, fields):
        self.fields, self.root = fields, self

    def __del__(self):
        json.dumps(self.fields)


def work(number):
    database = sqlite3.connect(":memory:")
    database.create_function("wrap", 1, lambda value: json.dumps({"value": value}))
    rows = [database.execute("select wrap(?)", (i,)).fetchone()[0] for i in range(number)]
    nodes = [json.loads(row, object_hook=Node) for row in rows]
    index = weakref.WeakSet(nodes)
    database.close()
    return sum(node.fields["value"] for node in index)


total = 0
for _ in range(3):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        total += sum(pool.map(work, range(40)))
if os.fork() == 0:
    os._exit(work(10) != 45)
print(total, os.wait()[1])
