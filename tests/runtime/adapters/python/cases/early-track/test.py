import gc
import ext

gc.collect()
pairs = [ext.pair([i, i + 1]) for i in range(10)]
print("ok")
