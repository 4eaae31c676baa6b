local ext = require "ext"
collectgarbage()
local statement = ext.prepare(ext.open("orders"))
local names = {}
names[1] = ext.name(statement)
assert(names[1] == "orders", "CORRUPT")
print "ok"
