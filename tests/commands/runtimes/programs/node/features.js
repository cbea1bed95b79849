// Spends a while in each kind of function.
const { fork } = require("node:child_process");
const { Worker, isMainThread } = require("node:worker_threads");

function spin() {
  let total = 0;
  for (let i = 0; i < 20000; i++) total = (total * 31 + i) % 1000003;
  return total;
}
// By the clock, a busy machine would give too few samples.
const spent = () => process.cpuUsage().user / 1000;
function repeat(work) {
  for (const end = spent() + 100; spent() < end;) work();
}

const braces = /[{'"]/.test(`}${"{"}`);
class Parser {
  parse() {
    return spin() + braces;
  }
}
function Legacy() {}
Legacy.prototype.run = function () {
  return spin() + 1;
};
function größe() {
  return spin() + 2;
}
function* generate() {
  for (;;) yield spin();
}
async function resumed() {
  await null;
  repeat(spin);
}

const rows = Array.from({ length: 2000 }, (_, id) => ({ id: (id * 7919) % 2003 }));
const compare = (a, b) => a.id - b.id;
const sorting = () => [...rows].sort(compare);
const printing = () => JSON.stringify(rows);
const text = "ab".repeat(2000);
const matching = () => /(a|b)*c/.test(text);

// A module whose one function counts its argument down to 0.
const wasm =
  "0061736d0100000001050160017f0003020100070501016600000a10010e000340200041016b22000d000b0b";
const countDown = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(wasm, "hex"))).exports
  .f;
const counting = () => countDown(1000000);

function inWorker() {
  repeat(spin);
}
function inChild() {
  repeat(spin);
}

async function main() {
  const [parser, legacy, generator] = [new Parser(), new Legacy(), generate()];
  repeat(() => parser.parse());
  repeat(() => legacy.run());
  repeat(() => generator.next());
  for (const work of [größe, sorting, printing, matching, counting]) repeat(work);
  await resumed();
  await import("./a module.mjs").then((loaded) => repeat(loaded.imported));
  new Worker(__filename).on("exit", () => fork(__filename, ["child"]));
}

if (isMainThread && process.argv[2] !== "child") main();
else (isMainThread ? inChild : inWorker)();
// Names are read a little after their samples.
setTimeout(() => {}, 300);
