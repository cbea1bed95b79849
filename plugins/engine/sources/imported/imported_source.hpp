#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "engine/model/sample_source.hpp"
#include "engine/sources/imported/importers.hpp"
#include "engine/symbols/store/named_places.hpp"

namespace perfhost::sources {

// The samples that an importer has read from another profiler's file.
class ImportedSource final : public model::SampleSource {
 public:
  ImportedSource(const Host& host, const Importer& importer, perfdata::Input input,
                 const model::ReadSettings& settings);

  const std::vector<events::Event>& events() const override { return events_; }

  bool fill(model::Batch& batch) override;
  model::Totals totals() const override { return {.samples = sample_count_}; }

 private:
  struct Sample {
    std::uint32_t event;
    ThreadId thread;
    StackId stack;
    std::uint64_t time;
    Weight weight;
  };

  template <auto Add, typename Struct>
  static perfhost_status serve(void* self, const Struct* item, std::uint32_t* id);

  std::uint32_t add_event(const perfhost_imported_event& event);
  ThreadId add_thread(const perfhost_imported_thread& thread);
  FileId add_file(const perfhost_imported_file& file);
  LocationId add_location(const perfhost_imported_location& location);
  void add_sample(const perfhost_imported_sample& sample);
  symbols::NamedPlaces& names_in(FileId file);

  std::vector<events::Event> events_;
  std::vector<Weight> wholes_;  // By event.
  std::vector<Sample> samples_;
  std::size_t next_ = 0;
  std::uint64_t sample_count_ = 0;
  ThreadId unknown_thread_;
  std::map<std::tuple<std::int32_t, std::int32_t, std::string>, ThreadId> threads_;
  std::map<std::pair<std::string, std::string>, FileId> files_;
  std::map<FileId, symbols::NamedPlaces*> names_;
};

}  // namespace perfhost::sources
