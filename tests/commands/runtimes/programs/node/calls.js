// Tiny functions, so that many samples fall where frames are made and taken down. Each has one
// caller, and the tests know the lines.
function leaf(x) {
  return (Math.imul(x, 31) + (x >> 3)) % 1000003;
}
function middle(x, missing) {
  return leaf(x, "one too many") + leaf(x + (missing ?? 1));
}
class Point {
  constructor(x) {
    this.x = x;
  }
}
function outer(x) {
  return middle(new Point(x).x);
}
function drive() {
  let total = 0;
  for (let i = 0; i < 1000; i++) total = outer(total) | 0;
  return total;
}
const spent = () => process.cpuUsage().user / 1000;
for (const end = spent() + 400; spent() < end;) {
  for (let i = 0; i < 20; i++) drive();
}
