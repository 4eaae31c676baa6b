-- Allocates, also in coroutines, until there is a file named "stop".
local function allocate(depth)
  if depth > 0 then return 0 + allocate(depth - 1) end
  local list = {}
  for i = 1, 500 do list[i] = { tostring(i) } end
  return #list
end

print("ready " .. io.open("/proc/self/stat"):read("n"))
io.stdout:flush()
while not io.open("stop") do
  assert(allocate(10) == 500 and coroutine.wrap(allocate)(30) == 500)
end
print("ok")
