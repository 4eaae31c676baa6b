const assert = require("assert");
const ext = require(process.argv[2]);

function setUp() {
  ext.load(Buffer.alloc(256, 7));
}

setUp();
assert.equal(ext.lookup(100), 7);
console.log("ok");
