import ext

views = [ext.View([number]) for number in range(5)]
print("ok")
