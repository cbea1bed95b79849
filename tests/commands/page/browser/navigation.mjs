// Finding one's way in the pages of generated recordings.
import { addressChecks } from "./address_checks.mjs";
import { filterChecks } from "./filter_checks.mjs";
import { flameChecks } from "./flame_checks.mjs";
import { inBrowser } from "./harness.mjs";
import { searchChecks } from "./search_checks.mjs";

await inBrowser({ ...flameChecks, ...searchChecks, ...filterChecks, ...addressChecks });
