// Times its own short calls, and prints each function's share of them in percent.
function small(x) {
  for (let i = 0; i < 10000; i++) x = (x * 31 + i) % 1000003;
  return x;
}
function medium(x) {
  for (let i = 0; i < 20000; i++) x = (x * 29 + i) % 1000003;
  return x;
}
function large(x) {
  for (let i = 0; i < 50000; i++) x = (x * 23 + i) % 1000003;
  return x;
}
const times = { small: [], medium: [], large: [] };
let value = 1;
for (let round = 0; round < 2000; round++) {
  const start = performance.now();
  value = small(value);
  const second = performance.now();
  value = medium(value);
  const third = performance.now();
  value = large(value);
  times.large.push(performance.now() - third);
  times.medium.push(third - second);
  times.small.push(second - start);
}
// The median leaves out the time in which another process had the CPU.
const median = (list) => list.sort((a, b) => a - b)[list.length >> 1];
const all = Object.values(times).reduce((sum, list) => sum + median(list), 0);
for (const [name, list] of Object.entries(times)) console.log(name, (100 * median(list)) / all);
