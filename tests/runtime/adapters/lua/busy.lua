-- Allocates, compiles, and starts and ends coroutines, until the file "stop" exists.
local function descend(depth)
  if depth == 0 then return coroutine.yield(load("return {" .. math.random(1000) .. "}")()) end
  return { descend(depth - 1) }
end

print "ready"
io.stdout:flush()
repeat
  for depth = 1, 100 do
    local resume = coroutine.wrap(descend)
    resume(depth)
    resume()
  end
until io.open "stop"
print "ok"
