// Uses a correct add-on with finalizers, exceptions and optimized callers, here and in a worker.
const assert = require("assert");
const vm = require("vm");
const { Worker, isMainThread } = require("worker_threads");
const ext = require(process.argv[2]);

const cachedData = new vm.Script("1 + 1").createCachedData();
const hadGc = vm.runInNewContext("typeof gc");
for (let i = 0; i < 20000; i++) ext.external();
assert.throws(() => ext.call_back(() => assert.fail("thrown")), /thrown/);
assert.equal(vm.runInNewContext("typeof gc"), hadGc);
assert.ok(!new vm.Script("1 + 1", { cachedData }).cachedDataRejected);
globalThis.gc?.();

if (isMainThread) {
  new Worker(__filename, { argv: process.argv.slice(2) });
  process.on("beforeExit", () => console.log(typeof ext.external()));
}
