local ext = require "ext"
collectgarbage()
local function run_task()
  ext.spawn(function() for i = 1, 3 do coroutine.yield(i) end end)
  local seen = {}
  for i = 1, 3 do seen[i] = { ext.step() } end
  return seen
end
assert(run_task()[3][1] == 3, "CORRUPT")
print "ok"
