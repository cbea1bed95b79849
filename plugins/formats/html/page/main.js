import { loadProfile } from "page/data.js";
import { connectDetails } from "page/details.js";
import { byId } from "page/dom.js";
import { connectFlameBar } from "page/flame_bar.js";
import { FlameGraph } from "page/flame_graph.js";
import { FunctionTable } from "page/function_table.js";
import { connectHeader } from "page/header.js";
import { notesOf } from "page/notes.js";
import { connectShortcuts } from "page/shortcuts.js";
import { Timeline } from "page/timeline.js";
import { View } from "page/view.js";

/** @param {View} view */
function show(view) {
  byId("app").hidden = false;
  connectHeader(view); // It sets the theme, which the canvases read.
  connectFlameBar(view);
  if (view.recording.slotCount > 0) new Timeline(view);
  else byId("timeline-panel").hidden = true;
  const table = new FunctionTable(view);
  connectDetails(view);
  connectShortcuts(view, new FlameGraph(view), table);
  byId("status").hidden = true;
}

try {
  const profile = await loadProfile();
  const notes = notesOf(profile);
  if (profile.series.length > 0) {
    byId("notes").append(...notes);
    byId("notes").hidden = notes.length === 0;
    show(new View(profile));
  } else {
    byId("status").replaceChildren(...notes);
  }
} catch (error) {
  byId("app").hidden = true;
  byId("status").textContent =
    `This profile cannot be shown. The file may be cut short. (${error})`;
}
