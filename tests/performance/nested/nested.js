// A fixed amount of work, thirty calls deep.
function level(depth) {
  if (depth > 0) return level(depth - 1) + 1;
  const rows = new Map();
  for (let key = 0; key < 200; key++) rows.set((key * 31) % 197, `row ${key}`);
  return [...rows.values()].join().length;
}

for (let round = 0; round < 100000; round++) level(30);
