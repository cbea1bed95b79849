// The keys that work anywhere on the page. The help in page.html lists them.
import { byId, onKeys } from "page/dom.js";
/** @import { FlameGraph } from "page/flame_graph.js" */
/** @import { FunctionTable } from "page/function_table.js" */
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @param {FlameGraph} flames
 * @param {FunctionTable} table
 */
export function connectShortcuts(view, flames, table) {
  // Letters typed into these are theirs.
  for (const id of ["search", "event", "help"]) {
    byId(id).addEventListener("keydown", (event) => event.stopPropagation());
  }
  onKeys(byId("search"), {
    Escape: () => {
      view.choose({ search: "" });
      byId("flames").focus();
    },
    Enter: () => {
      table.step(-Infinity);
      byId("functions").focus();
    },
  });
  onKeys(document.body, {
    "/": () => byId("search").focus(),
    "?": () => byId("show-help").click(),
    1: () => byId("timeline").focus(),
    2: () => byId("flames").focus(),
    3: () => byId("functions").focus(),
    4: () => byId("details").focus(),
    b: () => view.choose({ widthsBefore: !view.choices.widthsBefore }),
    c: () => view.choose({ comparesCounts: !view.choices.comparesCounts }),
    e: () =>
      view.choose({
        series: view.offered[view.offered.indexOf(view.choices.series) + 1] ?? view.offered[0],
      }),
    f: () => void document.body.classList.toggle("flames-only"),
    i: () => view.choose({ inverted: !view.choices.inverted }),
    n: () => view.choose({ inlined: !view.choices.inlined }),
    s: () => view.choose({ showsSource: !view.choices.showsSource }),
    t: () => byId("theme").click(),
    ArrowDown: ({ target }) => target === document.body && byId("flames").focus(),
    Escape: () => {
      if (flames.resetZoom()) return;
      view.choose(view.choices.search !== "" ? { search: "" } : { range: null, threads: null });
    },
  });
}
