local ext = require "ext"
collectgarbage()
ext.spawn(function() for i = 1, 3 do coroutine.yield(i) end end)
local seen = {}
for i = 1, 3 do seen[i] = { ext.step() } end
assert(seen[3][1] == 3, "CORRUPT")
print "ok"
