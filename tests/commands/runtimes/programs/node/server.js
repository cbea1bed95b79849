// Says when it is warm, and works until it is ended.
function handle(x) {
  for (let i = 0; i < 20000; i++) x = (x * 31 + i) % 1000003;
  return x;
}
function serve() {
  for (let round = 0, x = 1; round < 1e6; round++) {
    x = handle(x);
    if (round === 500) require("node:fs").writeFileSync("ready", "");
  }
}
serve();
