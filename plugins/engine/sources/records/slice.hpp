#pragma once

#include "engine/model/address_locator.hpp"
#include "engine/model/batch.hpp"
#include "engine/perfdata/stretch.hpp"
#include "engine/sources/records/decoded_sample.hpp"

namespace perfhost::sources {

// Samples for one thread to turn into rows. Whatever runs along the recording has been settled for
// them, so slices can be resolved in any order.
struct Slice {
  // What a stretch's thread was like then.
  struct Setting {
    ThreadId thread;
    model::Spaces spaces;
    enum class Kind : std::uint8_t { records, gains, decoded } kind = Kind::records;
    std::uint32_t first = 0;  // Among the gains or the decoded samples.
    std::uint32_t rows = 0;
  };
  // What a member of a group has counted since its last sample. Each is a row.
  struct Gain {
    std::uint32_t event;
    std::uint64_t count;
  };

  explicit Slice(const model::Catalog& catalog) : draft(catalog) {}

  void restart(std::uint32_t row) {
    stretches.clear();
    settings.clear();
    gains.clear();
    decoded.clear();
    first_row = end_row = row;
    draft.clear();
    branches.clear();
  }

  std::vector<perfdata::Stretch> stretches;
  std::vector<Setting> settings;  // One for each.
  std::vector<Gain> gains;
  std::vector<const DecodedSample*> decoded;
  std::uint32_t first_row = 0;
  std::uint32_t end_row = 0;

  // What the thread leaves, beside the rows.
  model::CatalogDraft draft;
  std::vector<perfhost_branch> branches;  // The rows' offsets count from the first of these.
  model::Batch sifted;                    // Where samples are summed, in place of the rows.
};

}  // namespace perfhost::sources
