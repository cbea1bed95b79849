#pragma once

#include <perfhost/store.hpp>

#include "engine/model/sample_source.hpp"
#include "engine/sources/stored/slots.hpp"
#include "engine/sources/stored/stored_code.hpp"
#include "support/selection.hpp"

namespace perfhost::sources {

// The sums of a selection from a store. It asks for them at the first batch, when it is known which
// labels and times the reader tells apart, and the store sums the others away. Each set of labels
// is a thread, which has the name of its process.
class StoreSource final : public model::SampleSource {
 public:
  // `mode` has the permission bits of a store that is a file.
  StoreSource(const Host& host, const StoreName& name, unsigned mode,
              const model::ReadSettings& settings);

  const std::string& location() const { return location_; }
  const std::vector<std::string>& label_names();

  // After the first batch, it throws for a label that was summed away.
  void keep_label(const std::string& name);
  // Empty if the thread lacks it.
  std::string_view label(ThreadId thread, std::string_view name) const;

  // For a reader that holds the samples and may later sort them by anything: keeps every label and
  // window if the selection is small, and else only those that are asked for.
  void keep_what_fits();
  void keep_times() { keeps_times_ = true; }

  struct Timeline {
    Slots slots;
    // Sums without stacks. There are none if the samples themselves keep the slots and label apart.
    StoredProfile overview;
  };
  // Call it before the first batch.
  Timeline plan_timeline(const std::string& label);

  const std::vector<events::Event>& events() const override { return events_; }
  std::optional<std::uint32_t> event_of(const Series& series) const;
  static perfhost_wait wait_of(const Series& series);

  void start() override;
  bool fill(model::Batch& batch) override;
  model::Totals totals() const override { return {.samples = whole_.samples}; }

 private:
  struct SeriesEntry {
    std::uint32_t event;
    ThreadId thread;
    perfhost_wait wait;
  };

  void add_event(const Series& series);
  bool reader_tells_times_apart();
  void add_series();

  std::string location_;
  Store store_;
  StoreSelection selection_;
  SeriesSummary whole_;
  std::vector<events::Event> events_;
  std::optional<std::vector<std::string>> label_names_;
  std::optional<bool> keeps_times_;  // Unless it is set, the settings say.
  bool has_processes_ = false;
  bool has_waits_ = false;

  StoredProfile answer_;
  std::optional<StoredCode> code_;  // From the start on.
  std::vector<SeriesEntry> series_;
  std::vector<const Labels*> thread_labels_;
  std::size_t next_ = 0;
};

// Null if the source is of another kind.
inline StoreSource* store_of(model::SampleSource& source) {
  return dynamic_cast<StoreSource*>(&source);
}

}  // namespace perfhost::sources
