local ext = require "ext"
local cursors = {}
for i = 1, 4 do cursors[i] = ext.cursor(ext.buffer(i * 100)) end
local report = {}
for i = 1, 4 do report[i] = ext.next(cursors[i]) end
assert(table.concat(report, ",") == "100,200,300,400", "CORRUPT")
print "ok"
