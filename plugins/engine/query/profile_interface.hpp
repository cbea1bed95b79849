#pragma once

#include <perfhost/profile.h>

#include <mutex>
#include <set>

#include "engine/model/function_table.hpp"
#include "engine/model/source_texts.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::query {

// Shows a recording to plugins, as the SDK's perfhost_profile.
class ProfileInterface {
 public:
  explicit ProfileInterface(Recording& recording);
  ProfileInterface(const ProfileInterface&) = delete;
  ProfileInterface& operator=(const ProfileInterface&) = delete;

  const perfhost_profile* get() const { return &table_; }
  // Throws unless the table is one of these, or a copy of one.
  static Recording& recording_of(const perfhost_profile& table);

 private:
  using NoteVisit = perfhost_status (*)(void*, const perfhost_note*);
  static perfhost_status visit_notes(void* self, void* visitor, NoteVisit visit);

  template <auto Describe, typename Struct>
  static perfhost_status serve(void* self, std::uint32_t id, Struct* result);

  perfhost_event event(std::uint32_t id);
  const std::string& fact(std::string_view name);
  perfhost_thread thread(std::uint32_t id);
  perfhost_file file(std::uint32_t id);
  perfhost_symbol symbol(std::uint32_t id);
  perfhost_location location(std::uint32_t id);
  perfhost_source_line source_line(std::uint32_t id);
  perfhost_function function(std::uint32_t location);
  perfhost_declaration declaration(std::uint32_t location);
  perfhost_frame frame(std::uint32_t id);
  perfhost_cpu cpu(std::uint32_t number);
  void require_code() const;
  LocationId location_id(std::uint32_t id) const;
  void serve_places();
  void serve_payloads();
  perfhost_field_value field_value(std::uint32_t event, std::uint32_t index,
                                   std::string_view payload);
  const tracepoints::Tracepoint* tracepoint(std::uint32_t event);

  Recording& recording_;
  const model::Catalog& catalog_;
  model::FunctionTable functions_;
  model::SourceTexts source_texts_;

  perfhost_profile table_;
  std::mutex mutex_;                     // For what is worked out on first use.
  std::deque<std::string> event_names_;  // Copies, since a pipe may add and rename events.
  std::set<std::string> facts_;          // All that were handed out.
  std::vector<const tracepoints::Tracepoint*> tracepoints_;  // By event.

  std::vector<std::uint64_t> elements_;
};

}  // namespace perfhost::query
