const relay = require("./addon.node");

function callback() {
  let total = 0;
  for (let i = 0; i < 20000; i++) total = (total * 31 + i) % 1000003;
  return total;
}
function caller() {
  return relay(callback);
}
for (const end = process.cpuUsage().user + 400000; process.cpuUsage().user < end;) caller();
