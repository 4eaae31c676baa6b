local ext = require "ext"
collectgarbage()
local function start() return ext.submit(("x"):rep(500)) end
local job = start()
assert(ext.finish(job).sum, "CORRUPT")
print "ok"
