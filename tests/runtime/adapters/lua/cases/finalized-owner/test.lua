local ext = require "ext"
collectgarbage()
local function list_names()
  local statement = ext.prepare(ext.open("orders"))
  local names = {}
  names[1] = ext.name(statement)
  return names
end
assert(list_names()[1] == "orders", "CORRUPT")
print "ok"
