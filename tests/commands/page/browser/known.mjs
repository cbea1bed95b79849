// The pages of generated recordings. shop_recording.hpp and recordings.hpp say what they hold.
import { blockedChecks } from "./blocked_checks.mjs";
import { comparisonChecks } from "./comparison_checks.mjs";
import { inBrowser } from "./harness.mjs";
import { languageChecks } from "./language_checks.mjs";
import { layoutChecks } from "./layout_checks.mjs";
import { pageChecks } from "./page_checks.mjs";
import { svgChecks } from "./svg_checks.mjs";
import { timelineChecks } from "./timeline_checks.mjs";
import { wakerChecks } from "./waker_checks.mjs";

await inBrowser({
  ...pageChecks,
  ...timelineChecks,
  ...blockedChecks,
  ...wakerChecks,
  ...comparisonChecks,
  ...languageChecks,
  ...layoutChecks,
  ...svgChecks,
});
