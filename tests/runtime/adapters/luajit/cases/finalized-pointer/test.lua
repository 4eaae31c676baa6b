-- A finalizer belongs to one cdata, not to the pointers that are made from it.
local ffi = require "ffi"
ffi.cdef "void *calloc(size_t, size_t); void free(void *);"

local function new_counters()
  local memory = ffi.gc(ffi.C.calloc(16, 4), ffi.C.free)
  return ffi.cast("int *", memory), arg[1] == "fixed" and memory
end

local function tally()
  local counters, anchor = new_counters()
  local totals = {}
  for i = 1, 3 do totals[i] = { counters[8 + i] } end
  return totals, anchor
end

assert(tally()[3][1] == 0, "CORRUPT")
print "ok"
