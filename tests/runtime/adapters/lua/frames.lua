-- A stack through a callback from C, a metamethod, a long function, a string chunk and two
-- coroutines, one of which has yielded before.
local probe = require "probe"
local threads = { (coroutine.running()) }

local function print_frames(thread, first)
  for level = first, math.huge do
    local frame = debug.getinfo(thread, level, "nSl")
    if not frame then return end
    local file = frame.source:match "^@(.*)" or frame.short_src
    local name = frame.name or frame.what == "C" and "?" or frame.what == "main" and "main chunk"
      or ("function <%s:%d>"):format(file:match "[^/]*$", frame.linedefined)
    print(name .. " " .. file .. " " .. math.max(frame.currentline, 0))
  end
end

local function print_traceback()
  print "stop [C] 0"
  for i = #threads, 1, -1 do print_frames(threads[i], i == #threads and 3 or 0) end
  io.stdout:flush()
end

local function innermost()
  print_traceback() probe.stop()
end

local proxy = setmetatable({}, { __index = function() innermost() end })
local long = load("local proxy, n = ...\n" .. ("n = n + 1\n"):rep(300) .. "return (proxy.field)")

local function in_coroutine(body)
  return coroutine.wrap(function()
    threads[#threads + 1] = coroutine.running()
    body()
  end)
end

local function outer()
  probe.call_back(function() long(proxy, 0) end)
end

local resume = in_coroutine(function()
  pcall(function()
    coroutine.yield()
    in_coroutine(function() outer() end)()
  end)
end)
resume()
resume()
