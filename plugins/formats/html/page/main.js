import { connectChips } from "page/chips.js";
import { loadProfile } from "page/data.js";
import { connectDetails } from "page/details.js";
import { byId } from "page/dom.js";
import { connectFlameBar } from "page/flame_bar.js";
import { FlameGraph } from "page/flame_graph.js";
import { FunctionTable } from "page/function_table.js";
import { connectHeader } from "page/header.js";
import { connectHistory } from "page/history.js";
import { notesOf } from "page/notes.js";
import { connectOverview } from "page/overview.js";
import { connectPanels } from "page/panels.js";
import { connectSearch } from "page/search_box.js";
import { connectShortcuts } from "page/shortcuts.js";
import { connectTheme, firstTheme } from "page/theme.js";
import { Timeline } from "page/timeline.js";
import { View } from "page/view.js";

/** @param {View} view */
function show(view) {
  byId("status").hidden = true;
  byId("app").hidden = false;
  // The rest starts from these: the choices, the colours and the sizes.
  connectHistory(view);
  connectTheme(view);
  connectPanels(view);

  connectHeader(view);
  connectFlameBar(view);
  connectChips(view);
  if (view.hasTimes) new Timeline(view);
  if (view.hasOverview) connectOverview(view);
  new FunctionTable(view);
  connectDetails(view);
  new FlameGraph(view);
  connectShortcuts(view, connectSearch(view));
}

try {
  const profile = await loadProfile();
  const notes = notesOf(profile);
  if (profile.series.length > 0) {
    byId("notes").append(...notes);
    byId("notes").hidden = notes.length === 0;
    show(new View(profile, firstTheme()));
  } else {
    byId("status").replaceChildren(...notes);
  }
} catch (error) {
  byId("app").hidden = true;
  byId("status").hidden = false;
  byId("status").textContent =
    `This profile cannot be shown. The file may be cut short. (${error})`;
}
