#include "frontend/scripting/current_sample.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/sources/records/resolver.hpp"

namespace perfhost::script {
namespace {

constexpr std::uint64_t no_data_source = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
                                         PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
                                         PERF_MEM_S(TLB, NA);

bool is_page_fault(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_SOFTWARE &&
         (attributes.config == PERF_COUNT_SW_PAGE_FAULTS ||
          attributes.config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
          attributes.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

bool is_every_branch(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_HARDWARE &&
         attributes.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attributes.sample_period == 1;
}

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
  owner_ = recording_.reader().events().event_of(record());
}

kernel::Record CurrentSample::record() const {
  return {details().record[row_], recording_.reader().metadata().order};
}

const perf_event_attr& CurrentSample::record_attributes() const {
  return recording_.events()[owner_].attributes;
}

const kernel::SampleLayout& CurrentSample::layout() const {
  return recording_.reader().events().layout(owner_);
}

std::uint64_t CurrentSample::id() const { return layout().event_id(record()).value_or(UINT64_MAX); }

std::uint64_t CurrentSample::stream_id() const {
  const std::uint64_t fields = record_attributes().sample_type;
  if ((fields & PERF_SAMPLE_STREAM_ID) == 0) return UINT64_MAX;
  const std::size_t words_after = std::popcount(fields & (PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
  return kernel::load<std::uint64_t>(record().data() + layout().head_size() - 8 * (words_after + 1),
                                     record().order());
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
          .file = where.file != unknown_file ? &catalog.files[where.file] : nullptr,
          .symbol = symbol.is_unknown ? nullptr : &symbol,
          .name = symbol.name,
          .in_kernel = where.mode == PERFHOST_MODE_KERNEL};
}

bool CurrentSample::has_target() const {
  const auto& attributes = event().attributes;
  return (attributes.sample_type & PERF_SAMPLE_ADDR) != 0 &&
         (is_page_fault(attributes) || is_every_branch(attributes));
}

std::optional<Place> CurrentSample::target() {
  if (!has_target()) return std::nullopt;
  return place(details().address_location[row_], details().address[row_]);
}

Place CurrentSample::locate(std::uint64_t address) {
  return place(recording_.resolver()->locate_in(thread(), address), address);
}

// The engine keeps only a frame's offset in its file, so find where the process has that.
std::uint64_t CurrentSample::address_of(LocationId location) {
  const auto& space = recording_.resolver()->space_of(thread());
  if (location >= addresses_.size()) {
    addresses_.resize(recording_.catalog().locations.size(), {no_id, 0});
  }
  auto& [version, address] = addresses_[location];
  if (std::exchange(version, space.version) == space.version) return address;
  const auto& where = recording_.catalog().locations[location];
  for (const auto& [start, mapping] : space.mappings()) {
    address = where.address - mapping.bias;
    if (mapping.file == where.file && address >= start && address < mapping.end) return address;
  }
  return address = where.address;
}

std::span<const Place> CurrentSample::frames() {
  frames_.clear();
  const auto& stacks = recording_.catalog().stacks;
  StackId stack = batch_->stack[row_];
  if (stack == no_stack) return frames_;
  const auto chain = layout().tail(record()).call_chain;
  for (std::size_t index = 0; index < chain.size() && stack != no_stack; ++index) {
    if (chain[index] >= PERF_CONTEXT_MAX) continue;
    frames_.push_back(place(stacks[stack].location, chain[index]));
    stack = stacks[stack].caller;
  }
  // The rest were unwound from a copy of the stack. As in perf, only they show inlined functions.
  auto& names = recording_.names();
  for (; stack != no_stack; stack = stacks[stack].caller) {
    auto frame = place(stacks[stack].location, address_of(stacks[stack].location));
    const auto [first, count] = names.expand_inlines(frame.location);
    for (frame.location = first; frame.location < first + count; ++frame.location) {
      frame.name = names.symbol(names.symbol_of(frame.location)).name;
      frames_.push_back(frame);
    }
  }
  return frames_;
}

std::pair<std::uint64_t, std::uint64_t> CurrentSample::mapped_range(const Place& place) {
  auto& resolver = *recording_.resolver();
  const auto& space =
      place.in_kernel ? resolver.kernel_space_at(place.address) : resolver.space_of(thread());
  if (space.find(place.address) == nullptr) return {};
  const auto& [start, mapping] = *std::prev(space.mappings().upper_bound(place.address));
  return {start, mapping.end};
}

std::uint8_t CurrentSample::binding(const Place& place) {
  if (place.symbol == nullptr) return STB_LOCAL;
  const SymbolId id = recording_.names().symbol_of(place.location);
  if (id >= bindings_.size()) bindings_.resize(recording_.names().symbol_count());
  auto& known = bindings_[id];
  if (!known) {
    const auto function = place.file->binary->function_at(place.symbol->start);
    known = function ? elf_binding(function->aliases) : STB_LOCAL;
  }
  return *known;
}

std::string_view CurrentSample::instruction() {
  if (!instructions_) {
    const auto architecture = recording_.reader().metadata().architecture();
    if (architecture.find("86") == std::string::npos) return {};
    instructions_.emplace(recording_.catalog(), architecture);
  }
  return instructions_->bytes_at(batch_->location[row_]);
}

symbols::SourceLine CurrentSample::source_line() {
  return recording_.names().source_line(batch_->location[row_]);
}

}  // namespace perfhost::script
