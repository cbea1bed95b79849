export function imported() {
  let total = 0;
  for (let i = 0; i < 20000; i++) total = (total * 31 + i) % 1000003;
  return total;
}
