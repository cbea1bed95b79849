#include "frontend/scripting/current_sample.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/sources/records/chain_frames.hpp"

namespace perfhost::script {
namespace {

constexpr std::uint64_t no_data_source = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
                                         PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
                                         PERF_MEM_S(TLB, NA);

std::uint8_t elf_binding(std::span<const symbols::RawSymbol> aliases) {
  if (aliases.empty()) return STB_GLOBAL;
  const auto best = std::ranges::max(aliases, {}, &symbols::RawSymbol::binding).binding;
  if (best == symbols::Binding::weak) return STB_WEAK;
  return best == symbols::Binding::local ? STB_LOCAL : STB_GLOBAL;
}

}  // namespace

const std::string& script_name_of(const model::File& file) {
  return file.kind == PERFHOST_FILE_KERNEL ? file.name : file.path;
}

std::string build_id_text(const model::File& file) {
  std::string text;
  for (const char byte : file.build_id) text += fmt::format("{:02x}", std::uint8_t(byte));
  return text;
}

void CurrentSample::move_to(const model::Batch& batch, std::uint32_t row) {
  batch_ = &batch;
  row_ = row;
  const auto stored = record();
  owner_ = stored ? reader_->events().event_of(*stored) : event_id();
}

std::optional<kernel::Record> CurrentSample::record() const {
  const char* bytes = details().record[row_];
  return bytes != nullptr ? std::optional(kernel::Record(bytes, reader_->metadata().order))
                          : std::nullopt;
}

std::uint16_t CurrentSample::misc() const {
  const auto stored = record();
  return stored ? stored->misc() : recording_.catalog().locations[batch_->location[row_]].mode;
}

kernel::SampleTail CurrentSample::tail() const {
  const auto stored = record();
  return stored ? layout().tail(*stored) : kernel::SampleTail();
}

const model::Process& CurrentSample::process() const {
  return *recording_.source().history().task(thread().pid, thread().tid).process;
}

const perf_event_attr& CurrentSample::record_attributes() const {
  return recording_.events()[owner_].attributes;
}

const kernel::SampleLayout& CurrentSample::layout() const {
  return reader_->events().layout(owner_);
}

std::uint64_t CurrentSample::id() const {
  if (const auto stored = record()) return layout().event_id(*stored).value_or(UINT64_MAX);
  return event().ids.empty() ? UINT64_MAX : event().ids.front();
}

std::uint64_t CurrentSample::stream_id() const {
  const std::uint64_t fields = record_attributes().sample_type;
  const auto stored = record();
  if (!stored || (fields & PERF_SAMPLE_STREAM_ID) == 0) return UINT64_MAX;
  const std::size_t words_after = std::popcount(fields & (PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
  return kernel::load<std::uint64_t>(stored->data() + layout().head_size() - 8 * (words_after + 1),
                                     stored->order());
}

std::uint64_t CurrentSample::data_source() const {
  const bool has_one = (record_attributes().sample_type & PERF_SAMPLE_DATA_SRC) != 0;
  return has_one ? details().data_source[row_] : no_data_source;
}

Place CurrentSample::place(LocationId location, std::uint64_t address) {
  auto& names = recording_.names();
  const auto& symbol = names.symbol(names.symbol_of(location));
  const auto& catalog = recording_.catalog();
  const auto& where = catalog.locations[location];
  return {.address = address,
          .location = location,
          .offset = where.address,
          .file = where.file != unknown_file || !symbol.is_unknown ? &catalog.files[where.file]
                                                                   : nullptr,
          .symbol = symbol.is_unknown ? nullptr : &symbol,
          .name = symbol.name,
          .in_kernel = where.mode == PERFHOST_MODE_KERNEL};
}

bool CurrentSample::has_target() const {
  return event().has(PERF_SAMPLE_ADDR) && (event().is_page_fault() || event().is_every_branch());
}

std::optional<Place> CurrentSample::target() {
  if (!has_target()) return std::nullopt;
  return place(details().address_location[row_], details().address[row_]);
}

Place CurrentSample::locate(std::uint64_t address) {
  return place(recording_.source().locate(
                   recording_.source().history().task(thread().pid, thread().tid), address),
               address);
}

// The engine keeps only a frame's offset in its file, so find where the process has that.
std::uint64_t CurrentSample::address_of(LocationId location) {
  const auto& own = process();
  if (location >= addresses_.size()) {
    addresses_.resize(recording_.catalog().locations.size(), {no_id, 0});
  }
  auto& [version, address] = addresses_[location];
  if (std::exchange(version, own.version) == own.version) return address;
  const auto& where = recording_.catalog().locations[location];
  std::optional<std::uint64_t> found;
  own.space.for_each([&](const model::Mapping& mapping) {
    const std::uint64_t candidate = where.address - mapping.bias;
    if (!found && mapping.file == where.file && candidate >= mapping.start &&
        candidate < mapping.end)
      found = candidate;
  });
  return address = found.value_or(where.shown_address());
}

std::span<const Place> CurrentSample::frames() {
  frames_.clear();
  const auto& stacks = recording_.catalog().stacks;
  StackId stack = batch_->stack[row_];
  if (stack == no_stack) return frames_;
  // A filtered stack no longer lines up with the recorded chain.
  const auto chain =
      recording_.settings().stack_filters.empty() ? tail().call_chain : kernel::Words();
  const bool folds = !recording_.settings().runtime_frames &&
                     sources::has_added_frames(recording_.source().history().kernel(), chain);
  sources::ChainFrames recorded(chain);
  for (auto frame = recorded.next(); frame && stack != no_stack; frame = recorded.next()) {
    if (folds && frame->is_folded) continue;
    const LocationId location = stacks[stack].label;
    const auto& catalog = recording_.catalog();
    const bool is_added = catalog.files[catalog.locations[location].file].is_added;
    frames_.push_back(place(location, is_added ? 0 : frame->address));
    stack = stacks[stack].caller;
  }
  // The rest were unwound from a copy of the stack. As in perf, only they show inlined functions.
  auto& names = recording_.names();
  for (; stack != no_stack; stack = stacks[stack].caller) {
    auto frame = place(stacks[stack].label, address_of(stacks[stack].label));
    for (const LocationId level : names.expand_inlines(frame.location)) {
      frame.location = level;
      frame.name = names.symbol(names.symbol_of(frame.location)).name;
      frames_.push_back(frame);
    }
  }
  return frames_;
}

std::pair<std::uint64_t, std::uint64_t> CurrentSample::mapped_range(const Place& place) {
  const auto* mapping = place.in_kernel ? recording_.source().history().kernel().find(place.address)
                                        : process().find(place.address);
  return mapping != nullptr ? std::pair(mapping->start, mapping->end)
                            : std::pair<std::uint64_t, std::uint64_t>();
}

std::uint8_t CurrentSample::binding(const Place& place) {
  if (place.symbol == nullptr) return STB_LOCAL;
  const SymbolId id = recording_.names().symbol_of(place.location);
  if (id >= bindings_.size()) bindings_.resize(recording_.names().symbol_count());
  auto& known = bindings_[id];
  if (!known) {
    auto* binary =
        source_of_names(recording_.catalog(), recording_.catalog().locations[place.location]);
    const auto function = binary->function_at(place.symbol->start);
    known = function ? elf_binding(function->aliases) : STB_LOCAL;
  }
  return *known;
}

std::string_view CurrentSample::instruction() {
  if (!instructions_) {
    const auto architecture = recording_.architecture();
    if (architecture.find("86") == std::string::npos) return {};
    instructions_.emplace(recording_.catalog(), architecture);
  }
  return instructions_->bytes_at(batch_->location[row_]);
}

symbols::SourceLine CurrentSample::source_line() {
  return recording_.names().source_line(batch_->location[row_]);
}

}  // namespace perfhost::script
