const assert = require("assert");
const { setTimeout } = require("timers/promises");
const ext = require(process.argv[2]);

const open = () => ext.open_cursor(ext.open_store());

(async () => {
  const cursor = open();
  for (let i = 0; i < 2; i++) {
    assert.equal(ext.read_row(cursor), 42);
    await setTimeout(1);
    await new Promise(setImmediate);
  }
  console.log("ok");
})();
