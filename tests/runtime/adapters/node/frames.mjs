import { writeSync } from "fs";
import { createRequire } from "module";

const ext = createRequire(import.meta.url)(process.argv[2]);

function printStack() {
  Error.stackTraceLimit = 100;
  Error.prepareStackTrace = (_, frames) => frames;
  for (const frame of new Error().stack.slice(1)) {
    const file = frame.getFileName();
    if (file && !frame.isAsync()) {
      const path = decodeURI(file.replace("file://", ""));
      writeSync(1, `${frame.getFunctionName() ?? "<anonymous>"} ${path} ${frame.getLineNumber()}\n`);
    }
  }
}

class Shape {
  größe𝒳() {
    const captured = 1;
    return [ext.probe(printStack()), () => captured];
  }
}

const table = {};
table.inferred = function () {
  return new Shape().größe𝒳();
};

function outer() {
  [1].forEach(() => {
    ext.call_back(table.inferred);
  });
}

outer();
