// Counts words, as something to profile.
function makeText(seed) {
  return Array.from({ length: 20000 }, (_, number) => `Word${(number * seed) % 997}`).join(" ");
}

function countWords(text) {
  const counts = new Map();
  for (const word of text.toLowerCase().split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

let total = 0;
for (let seed = 0; seed < 300; seed++) total += countWords(makeText(seed)).size;
console.log(total);
