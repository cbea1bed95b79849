// The timeline of a selection that is too large to have its stacks by host and window. It cannot
// narrow the graph, so it gives the command for a page that does.
import { CallTree } from "page/call_tree.js";
import { selectionChips } from "page/chips.js";
import { byId, element } from "page/dom.js";
import { describeThreads } from "page/threads.js";
import { Timeline } from "page/timeline.js";
import { View } from "page/view.js";
import { selectionOf } from "page/windows.js";

/** @param {View} overview */
function adviceOf(overview) {
  const { profile, recording, choices } = overview;
  if (!choices.range && choices.threads === null)
    return ["The graph has all hosts and times. Click a spike, or drag, to look closer."];
  const lane = choices.threads === null ? null : describeThreads(profile, choices.threads);
  const selection = selectionOf(recording, choices.range, lane?.labels ?? {});
  return [
    ...selectionChips(overview),
    "The graph still has all. For this part:",
    element("code", { id: "closer-command" }, `perfhost export -i ${selection} -o part.html`),
  ];
}

/** @param {View} view */
export function connectOverview(view) {
  const overview = new View(
    {
      ...view.profile,
      series: view.profile.overviews,
      overviews: [],
      tree: new CallTree([0], [0]),
      isInlined: new Uint8Array(1),
    },
    view.choices.theme,
  );
  view.watch(["series", "state", "theme", "timelineSize"], () => {
    const { series, state, theme, timelineSize } = view.choices;
    overview.choose({ series, state, theme, timelineSize });
  });
  new Timeline(overview);
  byId("closer").hidden = false;
  overview.watch(["range", "threads"], () => byId("closer").replaceChildren(...adviceOf(overview)));
}
