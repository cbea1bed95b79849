#include "engine/query/profile_interface.hpp"

#include <numeric>

#include "engine/model/function_names.hpp"
#include "engine/query/facts.hpp"
#include "engine/query/quality/notes.hpp"
#include "engine/query/quality/quality.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::query {
namespace {

void require_id(std::uint32_t id, std::size_t count, const char* kind) {
  if (id >= count) throw Error("there is no " + std::string(kind) + " " + std::to_string(id));
}

const tracepoints::Field& field_of(const tracepoints::Tracepoint* tracepoint, std::uint32_t index) {
  require_id(index, tracepoint != nullptr ? tracepoint->fields().size() : 0, "field");
  return tracepoint->fields()[index];
}

template <typename Struct>
void fill(Struct* result, Struct value) {
  value.size = sizeof(value);
  perfhost_copy_struct(result, &value);
}

}  // namespace

template <auto Describe, typename Struct>
perfhost_status ProfileInterface::serve(void* self, std::uint32_t id, Struct* result) {
  return guarded([&] { fill(result, (static_cast<ProfileInterface*>(self)->*Describe)(id)); });
}

ProfileInterface::ProfileInterface(Recording& recording)
    : recording_(recording),
      catalog_(recording.catalog()),
      functions_(catalog_, recording.names()),
      source_texts_(catalog_, recording.names()),
      table_(sized<perfhost_profile>()) {
  table_.self = this;
  table_.event = serve<&ProfileInterface::event>;
  table_.thread = serve<&ProfileInterface::thread>;
  table_.file = serve<&ProfileInterface::file>;
  table_.symbol = serve<&ProfileInterface::symbol>;
  table_.location = serve<&ProfileInterface::location>;
  table_.source_line = serve<&ProfileInterface::source_line>;
  table_.frame = serve<&ProfileInterface::frame>;
  table_.cpu = serve<&ProfileInterface::cpu>;
  table_.function = serve<&ProfileInterface::function>;
  table_.declaration = serve<&ProfileInterface::declaration>;
  table_.source_text = [](void* self, std::uint32_t location, std::uint32_t number,
                          perfhost_source_text* text) {
    return guarded([&] {
      auto& interface = *static_cast<ProfileInterface*>(self);
      fill(text, interface.source_texts_.line(interface.location_id(location), number));
    });
  };
  table_.notes = visit_notes;
  table_.core_type = [](void* self, std::uint32_t id, perfhost_string* name) {
    return guarded([&] {
      const auto& names = static_cast<ProfileInterface*>(self)->recording_.core_types().names();
      require_id(id, names.size(), "type of core");
      *name = borrow(names[id]);
    });
  };
  table_.cgroup = [](void* self, std::uint64_t id, perfhost_string* path) {
    const auto& cgroups = static_cast<ProfileInterface*>(self)->catalog_.cgroups;
    const auto found = cgroups.find(id);
    *path = found != cgroups.end() ? borrow(found->second) : perfhost_string{};
    return perfhost_status{};
  };
  table_.event_count = [](void* self) {
    return static_cast<std::uint32_t>(
        static_cast<ProfileInterface*>(self)->recording_.events().size());
  };
  table_.fact = [](void* self, const char* name, perfhost_string* text) {
    return guarded([&] { *text = borrow(static_cast<ProfileInterface*>(self)->fact(name)); });
  };
  serve_places();
  serve_payloads();
}

Recording& ProfileInterface::recording_of(const perfhost_profile& table) {
  if (table.notes != visit_notes) throw Error("this profile is not one that the host gave");
  return static_cast<ProfileInterface*>(table.self)->recording_;
}

void ProfileInterface::serve_places() {
  table_.expand_inlines = [](void* self, std::uint32_t id, const std::uint32_t** locations,
                             std::uint32_t* count) {
    return guarded([&] {
      auto& interface = *static_cast<ProfileInterface*>(self);
      const auto levels = interface.recording_.names().expand_inlines(interface.location_id(id));
      thread_local std::vector<std::uint32_t> ids;
      ids.resize(levels.count);
      std::iota(ids.begin(), ids.end(), std::uint32_t{levels.first});
      *locations = ids.data();
      *count = levels.count;
    });
  };
  table_.locate = [](void* self, std::uint32_t thread, std::uint64_t time, std::uint64_t address,
                     std::uint32_t* location) {
    return guarded([&] {
      static_cast<ProfileInterface*>(self)->require_code();
      auto& source = static_cast<ProfileInterface*>(self)->recording_.source();
      require_id(thread, source.catalog().threads.size(), "thread");
      *location = source.locate_at(ThreadId(thread), time, address);
    });
  };
}

void ProfileInterface::serve_payloads() {
  table_.field = [](void* self, std::uint32_t event, std::uint32_t index, perfhost_field* result) {
    return guarded([&] {
      const auto& field = field_of(static_cast<ProfileInterface*>(self)->tracepoint(event), index);
      fill(result, {.kind = field.kind(),
                    .element_kind = field.element_kind(),
                    .name = borrow(field.name()),
                    .type = borrow(field.type())});
    });
  };
  table_.field_value = [](void* self, std::uint32_t event, std::uint32_t index,
                          perfhost_string payload, perfhost_field_value* result) {
    return guarded([&] {
      fill(result, static_cast<ProfileInterface*>(self)->field_value(event, index, view(payload)));
    });
  };
  table_.payload_text = [](void* self, std::uint32_t event, perfhost_string payload,
                           perfhost_string* text) {
    return guarded([&] {
      auto& interface = *static_cast<ProfileInterface*>(self);
      *text = {};
      if (const auto* tracepoint = interface.tracepoint(event))
        *text = borrow(interface.recording_.tracepoints().text(*tracepoint, view(payload)));
    });
  };
}

perfhost_field_value ProfileInterface::field_value(std::uint32_t event, std::uint32_t index,
                                                   std::string_view payload) {
  const auto& field = field_of(tracepoint(event), index);
  const auto value = field.value_in(payload);
  elements_.resize(field.element_count(value));
  for (std::size_t at = 0; at < elements_.size(); ++at) elements_[at] = field.element(value, at);
  return {.element_count = static_cast<std::uint32_t>(elements_.size()),
          .integer = value.integer,
          .bytes = borrow(value.bytes),
          .elements = elements_.data()};
}

const tracepoints::Tracepoint* ProfileInterface::tracepoint(std::uint32_t event) {
  require_id(event, recording_.events().size(), "event");
  if (tracepoints_.size() <= event) tracepoints_.resize(event + 1);
  auto& known = tracepoints_[event];
  return known != nullptr ? known : known = recording_.tracepoint(event);
}

perfhost_event ProfileInterface::event(std::uint32_t id) {
  const std::scoped_lock lock(mutex_);

  const auto& events = recording_.events();
  require_id(id, events.size(), "event");
  while (event_names_.size() <= id) event_names_.push_back(events[event_names_.size()].name);
  const auto& attributes = events[id].attributes;
  const auto* format = tracepoint(id);
  return {
      .field_count = format != nullptr ? static_cast<std::uint32_t>(format->fields().size()) : 0,
      .type = attributes.type,
      .config = attributes.config,
      .name = borrow(event_names_[id]),
      .sample_type = attributes.sample_type,
      .unit = borrow(*facts_.insert(events[id].unit).first)};
}

const std::string& ProfileInterface::fact(std::string_view name) {
  const std::scoped_lock lock(mutex_);

  return *facts_.insert(fact_of(recording_.source(), name)).first;
}

perfhost_status ProfileInterface::visit_notes(void* self, void* visitor, NoteVisit visit) {
  auto& interface = *static_cast<ProfileInterface*>(self);
  return guarded([&] {
    const auto* quality = interface.recording_.quality();
    if (quality == nullptr) return;
    for (const auto& note : notes_on(interface.recording_, *quality)) {
      const perfhost_note flat{sizeof(flat),       note.kind,         note.is_minor ? 1U : 0U,
                               borrow(note.title), borrow(note.text), borrow(note.fix)};
      check(visit(visitor, &flat));
    }
  });
}

perfhost_function ProfileInterface::function(std::uint32_t number) {
  const std::scoped_lock lock(mutex_);

  const LocationId location = location_id(number);
  const FunctionId id = functions_.function_at(location);
  return {.id = id, .symbol = functions_.symbol(id), .name = borrow(functions_.distinct_name(id))};
}

perfhost_declaration ProfileInterface::declaration(std::uint32_t number) {
  const std::scoped_lock lock(mutex_);

  const LocationId location = location_id(number);
  const FunctionId id = functions_.function_at(location);
  return {.name = borrow(functions_.source_name(id)),
          .own_name = borrow(model::own_name(functions_.source_name(id))),
          .parameters = borrow(functions_.parameters(id)),
          .path = borrow(functions_.source_path(id))};
}

perfhost_thread ProfileInterface::thread(std::uint32_t number) {
  const ThreadId id(number);
  require_id(id, catalog_.threads.size(), "thread");
  const auto& found = catalog_.threads[id];
  return {.pid = found.pid,
          .tid = found.tid,
          .name = borrow(found.name),
          .latest_name = borrow(catalog_.latest_name(id)),
          .cgroup_namespace_device = found.cgroup_namespace_device,
          .cgroup_namespace_inode = found.cgroup_namespace_inode};
}

perfhost_file ProfileInterface::file(std::uint32_t number) {
  const FileId id(number);
  require_id(id, catalog_.files.size(), "file");
  const auto& found = catalog_.files[id];
  return {.kind = found.kind,
          .path = borrow(found.path),
          .name = borrow(found.name),
          .mapped_size = found.mapped_size,
          .build_id = borrow(found.build_id)};
}

perfhost_symbol ProfileInterface::symbol(std::uint32_t number) {
  const SymbolId id(number);
  require_code();
  require_id(id, recording_.names().symbol_count(), "symbol");
  const auto& found = recording_.names().symbol(id);
  perfhost_symbol result{.file = found.file,
                         .mode = found.mode,
                         .start = model::Location{found.start}.shown_address(),
                         .length = found.length,
                         .name = borrow(found.name)};
  if (found.is_unknown) result.flags |= PERFHOST_SYMBOL_UNKNOWN;
  if (found.is_inlined) result.flags |= PERFHOST_SYMBOL_INLINED;
  if (catalog_.files[found.file].cut) result.flags |= PERFHOST_SYMBOL_CUT;
  return result;
}

perfhost_location ProfileInterface::location(std::uint32_t number) {
  const LocationId id = location_id(number);
  const SymbolId found = recording_.names().symbol_of(id);
  const auto& place = catalog_.locations[id];
  return {.file = place.file, .symbol = found, .address = place.shown_address()};
}

perfhost_source_line ProfileInterface::source_line(std::uint32_t number) {
  const LocationId id = location_id(number);
  const auto source = recording_.names().source_line(id);
  return {.line = source.line, .path = borrow(source.path)};
}

perfhost_frame ProfileInterface::frame(std::uint32_t number) {
  const StackId id(number);
  require_code();
  require_id(id, id == no_stack ? 0 : catalog_.stacks.size(), "stack");
  return {.location = catalog_.stacks[id].label, .caller = catalog_.stacks[id].caller};
}

perfhost_cpu ProfileInterface::cpu(std::uint32_t number) {
  const auto& cpus = recording_.description().cpus;
  const auto found = cpus.find(static_cast<int>(number));
  return found != cpus.end() ? found->second : perfhost_cpu{.socket = -1, .core = -1, .node = -1};
}

LocationId ProfileInterface::location_id(std::uint32_t id) const {
  require_code();
  require_id(id, catalog_.locations.size(), "location");
  return LocationId(id);
}

void ProfileInterface::require_code() const {
  if (recording_.is_filling()) throw Error("a concurrent key on samples cannot ask about code");
}

}  // namespace perfhost::query
