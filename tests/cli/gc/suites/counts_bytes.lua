local label = require "ext"
collectgarbage()
label(("x"):rep(50000))
label(1)
local before = collectgarbage "count"
collectgarbage()
assert(before - collectgarbage "count" > 40, "nothing was given back")
assert(tonumber(label(1001).text) == 1001, "CORRUPT")
