#include "engine/sources/imported/imported_source.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "engine/sources/imported/summed_rows.hpp"
#include "engine/sources/records/mapped_files.hpp"
#include "engine/symbols/elf/elf_binary.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "support/printable.hpp"

namespace perfhost::sources {

namespace {

constexpr std::size_t most_events = 1 << 16;
constexpr std::uint32_t most_depth = 1 << 16;
// Each takes much more memory than it does of a file.
constexpr std::size_t most_samples = 1 << 25;
constexpr std::size_t most_stacks = 1 << 26;

void require_id(std::uint32_t id, std::size_t count, std::string_view kind) {
  if (id >= count) throw Error(fmt::format("there is no {} {}", kind, id));
}

}  // namespace

template <auto Add, typename Struct>
perfhost_status ImportedSource::serve(void* self, const Struct* item, std::uint32_t* id) {
  return guarded([&] { *id = (static_cast<ImportedSource*>(self)->*Add)(received(item)); });
}

ImportedSource::ImportedSource(const Host& host, const Importer& importer, perfdata::Input input,
                               const model::ReadSettings& settings)
    : SampleSource(host, settings) {
  model::Description description{.name = input.name, .is_imported = true};
  if (const auto status = input.file.status(); S_ISREG(status.st_mode))
    description.mode = status.st_mode & ACCESSPERMS;
  describe(description, input.modified);
  unknown_thread_ = add_thread({.pid = -1, .tid = -1});

  const auto content = read_content(input);
  const perfhost_import import{
      .size = sizeof(import),
      .content = borrow(content),
      .host = host.get(),
      .self = this,
      .add_event = serve<&ImportedSource::add_event>,
      .add_thread = serve<&ImportedSource::add_thread>,
      .add_file = serve<&ImportedSource::add_file>,
      .add_location = serve<&ImportedSource::add_location>,
      .add_sample = [](void* self, const perfhost_imported_sample* sample) {
        return guarded([&] { static_cast<ImportedSource*>(self)->add_sample(received(sample)); });
      }};
  try {
    importer.call(&perfhost_importer::read, &import);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", input.name, error.what()));
  }
  if (events_.empty()) add_event({});

  std::ranges::stable_sort(samples_, {}, &Sample::time);
  if (samples_.empty() || samples_.back().time == 0) return;
  for (auto& event : events_) event.attributes.sample_type |= PERF_SAMPLE_TIME;
  set_sample_times({samples_.front().time, samples_.back().time});
}

std::uint32_t ImportedSource::add_event(const perfhost_imported_event& imported) {
  if (events_.size() == most_events) throw Error("there are over 65536 events");
  events_.push_back(imported_event(view(imported.name), view(imported.unit)));
  wholes_.emplace_back();
  return static_cast<std::uint32_t>(events_.size() - 1);
}

ThreadId ImportedSource::add_thread(const perfhost_imported_thread& thread) {
  const auto name = thread.name.length != 0 ? printable(view(thread.name))
                    : thread.tid != -1      ? fmt::format(":{}", thread.tid)
                                            : "all";
  auto& threads = catalog().threads;
  const auto [entry, is_new] =
      threads_.try_emplace({thread.pid, thread.tid, name}, threads.next_id());
  if (is_new) threads.add({thread.pid, thread.tid, name, entry->second, entry->second});
  return entry->second;
}

FileId ImportedSource::add_file(const perfhost_imported_file& imported) {
  const std::string path(view(imported.path));
  const std::string build_id(view(imported.build_id));
  if (path.empty()) return unknown_file;
  const auto [entry, is_new] = files_.try_emplace({path, build_id}, catalog().files.next_id());
  if (!is_new) return entry->second;

  const bool has_kind =
      imported.kind != PERFHOST_FILE_UNKNOWN && imported.kind <= PERFHOST_FILE_JIT;
  const std::uint32_t kind = has_kind ? imported.kind
                             : path.starts_with(kernel::kernel_name)
                                 ? std::uint32_t{PERFHOST_FILE_KERNEL}
                                 : symbols::kind_of_file(path);
  origin().sources->prepare_for(kind);
  return catalog().files.add(
      {printable(path), printable(base_name(path)),
       std::make_unique<symbols::ElfBinary>(symbols::RecordedFile{path, build_id}, origin()), kind,
       build_id});
}

// The profile's own names outrank those of a file on this machine.
symbols::NamedPlaces& ImportedSource::names_in(FileId id) {
  auto*& names = names_[id];
  if (names != nullptr) return *names;
  auto made = std::make_unique<symbols::NamedPlaces>();
  names = made.get();
  auto& file = catalog().files[id];
  file.fallback = std::exchange(file.binary, std::move(made));
  return *names;
}

LocationId ImportedSource::add_location(const perfhost_imported_location& imported) {
  require_id(imported.file, catalog().files.size(), "file");
  if (imported.function_count > UINT16_MAX / 2)
    throw Error("a location has over 32767 inlined functions");
  const FileId id(imported.file);
  auto& file = catalog().files[id];
  file.was_hit = true;
  model::Location location{imported.offset, id,
                           file.kind == PERFHOST_FILE_KERNEL ? std::uint8_t{PERFHOST_MODE_KERNEL}
                                                             : std::uint8_t{PERFHOST_MODE_USER}};
  std::vector<symbols::NamedPlaces::Name> names;
  for (const auto& [name, path, line] : std::span(imported.functions, imported.function_count)) {
    if (name.length != 0)
      names.push_back(
          {view(name), {view(path), line <= UINT32_MAX ? static_cast<std::uint32_t>(line) : 0}});
  }
  if (!names.empty())
    location.address = names_in(id).add(
        names, imported.has_offset != 0 ? std::optional(imported.offset) : std::nullopt);
  return catalog().intern(location);
}

void ImportedSource::add_sample(const perfhost_imported_sample& sample) {
  if (events_.empty()) add_event({});
  require_id(sample.event, events_.size(), "event");
  require_id(sample.thread, catalog().threads.size(), "thread");
  if (sample.depth > most_depth)
    throw Error(
        fmt::format("a stack has {} frames, and the limit is {}", sample.depth, most_depth));
  if (samples_.size() == most_samples)
    throw Error(fmt::format("it has over {} samples", most_samples));
  if (catalog().stacks.size() > most_stacks)
    throw Error(fmt::format("it has over {} call paths", most_stacks));
  const Weight weight{sample.value, std::max<std::uint64_t>(sample.count, 1)};
  auto& whole = wholes_[sample.event];
  if (weight.period > INT64_MAX - whole.period || weight.samples > INT64_MAX - whole.samples)
    throw Error("its values add up to more than 2^63");
  whole += weight;
  sample_count_ += weight.samples;

  StackId stack = no_stack;
  for (std::uint32_t depth = std::min(sample.depth, std::max(settings().most_frames, 1U));
       depth-- != 0;) {
    require_id(sample.locations[depth], catalog().locations.size(), "location");
    stack = catalog().stacks.callee(stack, LocationId(sample.locations[depth]));
  }
  if (stack == no_stack)
    stack = catalog().stacks.callee(stack, catalog().intern({.mode = PERFHOST_MODE_USER}));
  const ThreadId thread = sample.thread != 0 ? ThreadId(sample.thread) : unknown_thread_;
  if (thread != unknown_thread_) events_[sample.event].attributes.sample_type |= PERF_SAMPLE_TID;
  samples_.push_back({sample.event, thread, stack, sample.time, weight});
}

bool ImportedSource::fill(model::Batch& batch) {
  constexpr std::uint32_t batch_size = 512;
  for (; next_ < samples_.size() && batch.count < batch_size; ++next_) {
    const auto& [event, thread, stack, time, weight] = samples_[next_];
    add_summed_row(*this, {event, thread, catalog().stacks[stack].label, stack, time, weight},
                   batch);
  }
  return batch.count != 0;
}

}  // namespace perfhost::sources
