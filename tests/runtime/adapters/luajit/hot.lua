-- Allocates on traces, with finalizers, callbacks from C and coroutines. It is correct.
local ffi = require "ffi"
ffi.cdef [[
  typedef struct { double x, y; } point;
  void qsort(void *, size_t, size_t, int (*)(const int *, const int *));
  void *malloc(size_t); void free(void *);
]]

local kept, total = {}, 0
local compare = ffi.cast("int (*)(const int *, const int *)", function(a, b)
  kept.compared = { a[0], b[0] }
  return a[0] - b[0]
end)
local next_point = coroutine.wrap(function()
  while true do coroutine.yield(ffi.new("point", 1, 2)) end
end)

for round = 1, 12 do
  local numbers = ffi.new("int[?]", 50)
  for i = 0, 49 do numbers[i] = (i * 37 + round) % 50 end
  ffi.C.qsort(numbers, 50, 4, compare)
  for i = 1, 2000 do
    kept[i % 64] = { ffi.new("point", i, round), tostring(i), ffi.gc(ffi.C.malloc(8), ffi.C.free) }
    total = total + kept[i % 64][1].x + numbers[i % 50]
  end
  total = total + next_point().y
end
-- The message is allocated while the results already lie in place of the frame.
local finished = coroutine.create(function() end)
coroutine.resume(finished)
print(coroutine.resume(finished))
print(total, require("jit.util").traceinfo(1) ~= nil)
