import ext


class Plain:
    pass


for _ in range(5):
    ext.box([Plain()])
print("ok")
