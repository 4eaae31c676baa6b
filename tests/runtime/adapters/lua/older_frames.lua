-- A stack through a callback from C, a metamethod, varargs, a long string chunk and two coroutines.
-- Lua 5.1 cannot look at a coroutine's resumer, so each thread notes its own frames.
local probe = require "probe"
local lines = {}

local function note_frames(callee)
  local own = { callee .. " [C] 0" }
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "nSl")
    if not frame then break end
    local file = frame.source:match "^@(.*)" or frame.short_src
    local name = frame.name or frame.what == "C" and "?" or frame.what == "main" and "main chunk"
      or ("function <%s:%d>"):format(file:match "[^/]*$", frame.linedefined)
    own[#own + 1] = name .. " " .. file .. " " .. math.max(frame.currentline, 0)
  end
  table.insert(lines, 1, table.concat(own, "\n"))
end

local function print_frames()
  print(table.concat(lines, "\n"))
  io.stdout:flush()
end

local function innermost(...)
  note_frames "stop" print_frames() probe.stop(...)
end

local proxy = setmetatable({}, { __index = function() innermost(1, 2, 3) end })
local source = "local proxy, n = ...\n" .. ("n = n + 1\n"):rep(300) .. "return (proxy.field)"
local long = (loadstring or load)(source)

local function outer()
  probe.call_back(function() long(proxy, 0) end)
end

local function in_coroutine(body)
  local resume = coroutine.wrap(body)
  note_frames "resume" resume()
end

in_coroutine(function()
  assert(pcall(function()
    in_coroutine(function() outer() end)
  end))
end)
