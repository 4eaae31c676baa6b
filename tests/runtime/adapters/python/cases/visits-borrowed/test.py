import gc
import ext


def count_children():
    children = []
    children.append(ext.Child(children))
    labels = set()
    for label in "abc":
        labels.add(frozenset(label))
    return len(children)


gc.collect()
assert count_children() == 1, "CORRUPT"
print("ok")
