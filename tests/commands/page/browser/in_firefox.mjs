// The main paths of known.mjs and navigation.mjs, in Firefox.
import { addressChecks } from "./address_checks.mjs";
import { comparisonChecks } from "./comparison_checks.mjs";
import { flameChecks } from "./flame_checks.mjs";
import { inBrowser } from "./harness.mjs";
import { languageChecks } from "./language_checks.mjs";
import { layoutChecks } from "./layout_checks.mjs";
import { searchChecks } from "./search_checks.mjs";
import { wakerChecks } from "./waker_checks.mjs";

await inBrowser(
  {
    ...flameChecks,
    ...addressChecks,
    ...searchChecks,
    ...comparisonChecks,
    ...languageChecks,
    ...layoutChecks,
    ...wakerChecks,
  },
  "firefox",
);
