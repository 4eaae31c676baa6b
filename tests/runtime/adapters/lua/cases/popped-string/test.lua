local describe = require "ext"
for i = 1, 3 do assert(tonumber(describe(i * 1001).text) == i * 1001, "CORRUPT") end
print "ok"
