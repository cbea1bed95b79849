// The pages of generated recordings. shop_recording.hpp says what the shop's hold.
import { comparisonChecks } from "./comparison_checks.mjs";
import { flameChecks } from "./flame_checks.mjs";
import { inBrowser } from "./harness.mjs";
import { languageChecks } from "./language_checks.mjs";
import { pageChecks } from "./page_checks.mjs";
import { svgChecks } from "./svg_checks.mjs";
import { timelineChecks } from "./timeline_checks.mjs";

await inBrowser({
  ...pageChecks,
  ...flameChecks,
  ...timelineChecks,
  ...comparisonChecks,
  ...languageChecks,
  ...svgChecks,
});
