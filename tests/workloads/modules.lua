-- Parses with LPeg and round-trips through cjson, inside coroutines and in both collector modes.
local lpeg, re, cjson = require "lpeg", require "re", require "cjson"

local function sum(left, sign, right) return sign == "+" and left + right or left - right end
local expression = lpeg.P {
  "sum",
  sum = lpeg.Cf(lpeg.V "term" * lpeg.Cg(lpeg.C(lpeg.S "+-") * lpeg.V "term") ^ 0, sum),
  term = lpeg.R "09" ^ 1 / tonumber + "(" * lpeg.V "sum" * ")",
}
local even = lpeg.Cmt(lpeg.C(lpeg.R "09" ^ 1), function(_, _, digits)
  return tonumber(digits) % 2 == 0, { digits }
end)
local fields = re.compile [[ line <- {| field (',' field)* |}  field <- {~ ([^,] -> '<%0>')* ~} ]]

local function work(i)
  local record = {
    value = expression:match(("(%d+(3-1))-"):format(i):rep(20) .. "7"),
    evens = lpeg.Ct((even + 1) ^ 0):match(("%d "):format(i):rep(5)),
    fields = fields:match("a,bc," .. i),
  }
  local copy = cjson.new().decode(cjson.encode(record))
  assert(copy.value == record.value and #copy.fields == 3)
  assert(not pcall(cjson.decode, "{" .. i))
  return copy.value
end

local total = 0
for _, mode in ipairs { "incremental", "generational" } do
  collectgarbage(mode)
  for i = 1, 100 do total = total + coroutine.wrap(work)(i) end
end
print(total)
