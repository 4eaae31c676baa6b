-- A pointer that was cast from a string does not keep the string alive.
local ffi = require "ffi"

local function new_reader(number)
  local text = "record " .. number
  return { at = ffi.cast("const char *", text), text = arg[1] == "fixed" and text }
end

local function read_all()
  local reader, words = new_reader(42), {}
  for i = 1, 3 do words[i] = { ffi.string(reader.at, 6) } end
  return words
end

assert(read_all()[3][1] == "record", "CORRUPT")
print "ok"
