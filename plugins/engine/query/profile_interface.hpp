#pragma once

#include <perfhost/profile.h>

#include <set>

#include "engine/perfdata/topology.hpp"
#include "engine/model/function_table.hpp"
#include "engine/query/quality/quality.hpp"
#include "engine/query/recording.hpp"
#include "engine/model/source_texts.hpp"

namespace perfhost::query {

// Shows a recording to plugins, as the SDK's perfhost_profile.
class ProfileInterface {
 public:
  explicit ProfileInterface(Recording& recording);
  ProfileInterface(const ProfileInterface&) = delete;
  ProfileInterface& operator=(const ProfileInterface&) = delete;

  const perfhost_profile* get() const { return &table_; }

  // For the notes, tell it of each batch that a plugin gets, and of the end with null.
  void handed_out(const Batch* batch);

 private:
  using NoteVisit = perfhost_status (*)(void*, const perfhost_note*);
  static perfhost_status visit_notes(void* self, void* visitor, NoteVisit visit);

  template <auto Describe, typename Struct>
  static perfhost_status serve(void* self, std::uint32_t id, Struct* result);

  perfhost_event event(std::uint32_t id);
  const std::string& fact(std::string_view name);
  perfhost_thread thread(ThreadId id);
  perfhost_file file(FileId id);
  perfhost_symbol symbol(SymbolId id);
  perfhost_location location(LocationId id);
  perfhost_source_line source_line(LocationId id);
  perfhost_function function(LocationId location);
  perfhost_declaration declaration(LocationId location);
  perfhost_frame frame(StackId id);
  perfhost_cpu cpu(std::uint32_t number);
  void expand_inlines(LocationId id);
  void serve_payloads();
  perfhost_field_value field_value(std::uint32_t event, std::uint32_t index,
                                   std::string_view payload);
  const tracepoints::Tracepoint* tracepoint(std::uint32_t event);

  Recording& recording_;
  const Catalog& catalog_;
  FunctionTable functions_;
  SourceTexts source_texts_;
  Quality quality_;
  bool is_finished_ = false;
  perfhost_profile table_;
  std::deque<std::string> event_names_;  // Copies, since a pipe may add and rename events.
  std::set<std::string> facts_;          // All that were handed out.
  std::vector<const tracepoints::Tracepoint*> tracepoints_;  // By event.
  std::vector<LocationId> expansion_;
  std::vector<std::uint64_t> elements_;
  std::optional<std::map<int, perfdata::RecordedCpu>> cpus_;
};

}  // namespace perfhost::query
