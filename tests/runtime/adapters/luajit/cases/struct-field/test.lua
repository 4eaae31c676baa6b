-- A buffer is stored in a structure's pointer, and nowhere else.
local ffi = require "ffi"
ffi.cdef "typedef struct { int *items; int count; } vector;"
local anchors = setmetatable({}, { __mode = "k" })

local function new_vector(count)
  local vector, items = ffi.new("vector"), ffi.new("int[?]", count, 5)
  vector.items, vector.count = items, count
  if arg[1] == "fixed" then anchors[vector] = items end
  return vector
end

local function copy()
  local vector, items = new_vector(20), {}
  for i = 1, 3 do items[i] = { vector.items[10 + i] } end
  return items
end

assert(copy()[3][1] == 5, "CORRUPT")
print "ok"
