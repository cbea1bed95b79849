// Light or dark. It is the reader's own, so it is kept for the tab and not in the address.
import { byId } from "page/dom.js";
/** @import { View } from "page/view.js" */

const system = matchMedia("(prefers-color-scheme: dark)");

/** A browser may deny a page its storage. @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function firstTheme() {
  const kept = withStorage((storage) => storage.getItem("perfhost-theme"));
  return (kept ? kept === "dark" : system.matches) ? "dark" : "light";
}

/** @param {View} view */
export function connectTheme(view) {
  byId("theme").addEventListener("click", () => {
    const theme = view.choices.theme === "dark" ? "light" : "dark";
    const isUsual = (theme === "dark") === system.matches;
    withStorage((storage) => storage.setItem("perfhost-theme", isUsual ? "" : theme));
    view.choose({ theme });
  });
  system.addEventListener("change", () => view.choose({ theme: firstTheme() }));
  view.watch(["theme"], () => (document.documentElement.dataset.theme = view.choices.theme));
}
