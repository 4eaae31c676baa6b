-- Builds, serialises and reloads trees, with coroutines, sorting and finalizers.
local function serialise(value)
  if type(value) ~= "table" then return string.format("%q", value) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = serialise(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local function tree(depth)
  if depth == 0 then return "leaf" .. depth end
  return { tree(depth - 1), depth, tree(depth - 1) }
end

local function words_of(text, suffix)
  return coroutine.wrap(function()
    for word in text:gmatch("%w+") do coroutine.yield(word .. suffix) end
  end)
end

local total, kept = 0, {}
for round = 1, tonumber(arg[1] or 150) do
  local text = serialise(tree(10))
  kept[round % 10] = load("return " .. text)()
  local words = {}
  for word in words_of(text, round) do words[#words + 1] = word end
  table.sort(words)
  total = total + #text:gsub("leaf", string.upper) + #words
  setmetatable({}, { __gc = function() local _ = { tostring(round) } end })
end
print(total)
