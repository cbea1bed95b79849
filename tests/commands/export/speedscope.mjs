// Usage: node speedscope.mjs PACKAGE FILE
// Loads a file with speedscope's own importer, and prints "SELF TOTAL NAME" for each function.
import { readFileSync, readdirSync } from "node:fs";
import { runInThisContext } from "node:vm";

/**
 * The package is one browser bundle. This runs it up to where it would draw.
 * @param {string} folder
 * @returns {(name: string, text: string) => Promise<any>}
 */
function importerIn(folder) {
  const name = readdirSync(folder).find((each) => /^speedscope-.*\.js$/.test(each));
  const bundle = readFileSync(`${folder}/${name}`, "utf8");
  const [, importer] =
    /function ([\w$]+)\(\w+,\w+\)\{return\(await [\w$]+\)\.importProfileGroupFromText/.exec(bundle);
  Object.assign(globalThis, {
    window: { location: { hash: "", protocol: "" }, localStorage: {} },
    matchMedia: () => ({ addEventListener() {} }),
  });
  const greeting = "console.log(`speedscope v";
  return runInThisContext(bundle.replace(greeting, () => `return ${importer};${greeting}`));
}

const [folder, path] = process.argv.slice(2);
console.log = () => {};
const group = await importerIn(`${folder}/dist/release`)(path, readFileSync(path, "utf8"));
for (const profile of group.profiles) {
  profile.forEachFrame((frame) => {
    process.stdout.write(`${frame.getSelfWeight()} ${frame.getTotalWeight()} ${frame.name}\n`);
  });
}
