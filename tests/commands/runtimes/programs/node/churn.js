// Makes closures and garbage as fast as it can. via_N calls only made_N, which calls only leaf_N.
// With "scripts", each made_N is in a new script, which the collector frees soon after.
const vm = require("node:vm");

const kinds = [0, 1, 2, 3, 4, 5, 6];
const callers = kinds.map((n) => vm.runInThisContext(`(function via_${n}(f) { return f() + 1; })`));
const compile = (n, serial, rounds) =>
  vm.runInThisContext(`(function (size) { // ${serial}
    const leaf_${n} = (i) => [i, size, {}].length;
    return function made_${n}() {
      let total = 0;
      for (let i = 0; i < ${rounds}; i++) total += leaf_${n}(i);
      return total + new Array(size).length;
    };
  })`);
const spent = () => process.cpuUsage().user / 1000;
const end = spent() + 1000;

if (process.argv[2] === "scripts") {
  for (let serial = 1000; spent() < end; serial++) {
    const n = serial % kinds.length;
    callers[n](compile(n, serial, 300000)(1));
    globalThis.gc();
  }
} else {
  const makers = kinds.map((n) => compile(n, 0, 5));
  while (spent() < end) {
    for (let i = 0; i < 20000; i++) callers[i % kinds.length](makers[i % kinds.length](i % 50));
  }
}
