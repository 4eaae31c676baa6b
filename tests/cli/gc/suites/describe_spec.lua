local label = require "ext"

describe("a label", function()
  it("has its text", function()
    for i = 1, 3 do assert.are.equal(i * 1001, tonumber(label(i * 1001).text)) end
  end)

  it("is broken", function() assert.is_nil(os.getenv "BROKEN") end)

  it("is slow", function()
    if os.getenv "SLOW" then os.execute "echo >>slow; sleep 1" end
  end)
end)
