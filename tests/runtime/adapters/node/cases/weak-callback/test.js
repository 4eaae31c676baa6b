const assert = require("assert");
const ext = require(process.argv[2]);

const listen = () => ext.subscribe((event) => event + 1);

listen();
assert.equal(ext.emit(1), 2);
console.log("ok");
