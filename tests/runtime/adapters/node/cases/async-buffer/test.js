const assert = require("assert");
const ext = require(process.argv[2]);

ext.sum(Buffer.alloc(1000, 2)).then((total) => {
  assert.equal(total, 2000);
  console.log("ok");
});
