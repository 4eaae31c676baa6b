-- A reference to a member is no reference to the structure around it.
local ffi = require "ffi"
ffi.cdef "typedef struct { struct { double x, y; } origin, size; } rectangle;"

local function size_of(width, height)
  local rectangle = ffi.new("rectangle", { size = { width, height } })
  return rectangle.size, arg[1] == "fixed" and rectangle
end

local function area()
  local size, anchor = size_of(3, 4)
  local result = {}
  result.unit = ffi.new("int[1]")
  return size.x * size.y, anchor
end

assert(area() == 12, "CORRUPT")
print "ok"
