// Zoom and search for the picture that drawing.cpp makes. It is complete without them.
"use strict";

const NARROWEST_LABELLED = 1.5;
// Positions are rounded, and no box is narrower than ten times this.
const SLACK = 0.001;

/** Its edges are in percent of the whole. */
const boxes = [...document.querySelectorAll("#boxes > svg")].map((node) => {
  const [left, width, y] = ["x", "width", "y"].map((name) =>
    parseFloat(node.getAttribute(name) ?? ""),
  );
  const title = node.firstChild?.textContent ?? "";
  return {
    node,
    left,
    width,
    right: left + width,
    y,
    title,
    name: title.replace(/ \(\d+ samples?, [\d.]+%\)( in .*)?$/, ""),
  };
});

/**
 * @param {Node | null} node
 * @param {string} text
 */
function setText(node, text) {
  if (node) node.textContent = text;
}

/** @param {(typeof boxes)[0]} focus */
function zoom(focus) {
  const scale = 100 / focus.width;
  for (const { node, left, right, width, y, name } of boxes) {
    const isShown = left < focus.right - SLACK && right > focus.left + SLACK;
    node.setAttribute("display", isShown ? "inline" : "none");
    if (!isShown) continue;
    const shownWidth = Math.min(100, width * scale);
    node.classList.toggle("caller", y < focus.y);
    node.setAttribute("x", `${Math.max(0, left - focus.left) * scale}%`);
    node.setAttribute("width", `${shownWidth}%`);
    setText(node.lastChild, shownWidth >= NARROWEST_LABELLED ? name : "");
  }
}

/** @param {string} text */
function search(text) {
  let [matched, countedUpTo] = [0, 0];
  for (const { node, name, left, right } of [...boxes].sort(
    (one, other) => one.left - other.left,
  )) {
    const isFound = text !== "" && name.toLowerCase().includes(text.toLowerCase());
    node.classList.toggle("found", isFound);
    if (!isFound) continue;
    matched += Math.max(0, right - Math.max(left, countedUpTo));
    countedUpTo = Math.max(countedUpTo, right);
  }
  setText(
    document.getElementById("search"),
    text === "" ? "Search" : `${text}: ${matched.toFixed(2)}%`,
  );
}

function askForSearch() {
  search(prompt("Search for") ?? "");
}

for (const box of boxes) {
  box.node.addEventListener("click", () => zoom(box));
  box.node.addEventListener("pointerenter", () =>
    setText(document.getElementById("status"), box.title),
  );
}
document.getElementById("search")?.addEventListener("click", askForSearch);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") zoom(boxes[boxes.length - 1]);
  if (event.key !== "/") return;
  event.preventDefault();
  askForSearch();
});
document.documentElement.setAttribute("width", "100%");
search("");
