#include "frontend/scripting/dlfilter.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "engine/symbols/elf/elf_binary.hpp"

namespace perfhost::script {
namespace {

template <typename Symbol>
Symbol* find(void* library, const char* name) {
  return reinterpret_cast<Symbol*>(dlsym(library, name));
}

// Runs a service for C code, which takes no exception. Outside a sample it gives `failure`.
template <typename Result>
Result serve(const CurrentSample& sample, Result failure, auto service) {
  Result result = failure;
  if (sample) guarded([&] { result = service(); });
  return result;
}

std::int32_t read_code(const Place& place, void* buffer, std::uint32_t size) {
  if (place.file == nullptr || !place.file->binary) return -1;
  const auto code = place.file->binary->code_of({.start = place.offset, .length = size});
  return static_cast<std::int32_t>(code.bytes.copy(static_cast<char*>(buffer), size));
}

}  // namespace

Dlfilter::Dlfilter(const DlfilterOptions& options, CurrentSample& sample)
    : sample_(sample),
      options_(options),
      library_(options.load()),
      early_(find<dlfilter::Judge>(library_, "filter_event_early")),
      late_(find<dlfilter::Judge>(library_, "filter_event")) {
  auto* start = find<dlfilter::Start>(library_, "start");
  if (early_ == nullptr && late_ == nullptr && start == nullptr) {
    throw Error(options.file + " is no dlfilter: it has no filter_event or filter_event_early");
  }
  if (const auto* reader = sources::reader_of(sample.recording().source());
      reader != nullptr && reader->metadata().order != kernel::ByteOrder::native) {
    throw Error("a dlfilter cannot read a recording of the other byte order");
  }
  for (auto& argument : options_.arguments) arguments_.push_back(argument.data());
  arguments_.push_back(nullptr);
  if (auto* table = find<dlfilter::Services>(library_, "perf_dlfilter_fns")) *table = services();
  if (start != nullptr) checked(start(&data_, this), "start");
}

int Dlfilter::checked(int result, std::string_view function) const {
  if (result >= 0) return result;
  throw Error(
      fmt::format("the dlfilter {} failed: {} returned {}", options_.file, function, result));
}

bool Dlfilter::keeps(bool is_chosen) {
  is_chosen_ = is_chosen;
  const auto described = describe_sample();
  const auto passes = [&](dlfilter::Judge* judge, std::string_view name) {
    return judge == nullptr || checked(judge(data_, &described, this), name) == 0;
  };
  return passes(early_, "filter_event_early") && is_chosen && passes(late_, "filter_event");
}

void Dlfilter::stop() {
  if (auto* function = find<dlfilter::Stop>(library_, "stop")) {
    checked(function(data_, this), "stop");
  }
}

// For a sample that the kernel did not write: its chain and branches, laid out as if it had.
kernel::SampleTail Dlfilter::make_tail() {
  words_.clear();
  for (const auto& branch : sample_.details().branches_of(sample_.row()))
    words_.insert(words_.end(), {branch.from_ip, branch.to_ip, branch.flags});
  const std::size_t branch_words = words_.size();
  std::uint64_t context = 0;
  for (const auto& frame : sample_.frames()) {
    const std::uint64_t own = frame.in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    if (std::exchange(context, own) != own) words_.push_back(own);
    words_.push_back(frame.address);
  }
  const auto part = [this](std::size_t first, std::size_t end) {
    return kernel::Words(reinterpret_cast<const char*>(words_.data() + first), end - first,
                         kernel::ByteOrder::native);
  };
  return {.call_chain = part(branch_words, words_.size()), .branches = part(0, branch_words)};
}

dlfilter::Sample Dlfilter::describe_sample() {
  const auto& details = sample_.details();
  const std::uint32_t row = sample_.row();
  const auto tail = sample_.record() ? sample_.tail() : make_tail();
  const auto or_null = [](std::string_view bytes) {
    return bytes.empty() ? nullptr : bytes.data();
  };
  return {.instruction_latency = static_cast<std::uint16_t>(details.latencies[row]),
          .stage_latency = static_cast<std::uint16_t>(details.latencies[row] >> 16),
          .ip = sample_.ip(),
          .pid = sample_.thread().pid,
          .tid = sample_.thread().tid,
          .time = sample_.time(),
          .address = details.address[row],
          .id = sample_.id(),
          .stream_id = sample_.stream_id(),
          .period = sample_.period(),
          .weight = details.weight[row],
          .transaction = details.transaction[row],
          .cpu = sample_.cpu(),
          .flow = sample_.flow(),
          .data_source = sample_.data_source(),
          .physical_address = details.physical_address[row],
          .data_page_size = details.data_page_size[row],
          .code_page_size = details.code_page_size[row],
          .cgroup = details.cgroup[row],
          .mode = static_cast<std::uint8_t>(sample_.misc() & PERF_RECORD_MISC_CPUMODE_MASK),
          .address_has_place = sample_.has_target(),
          .misc = sample_.misc(),
          .payload_size = static_cast<std::uint32_t>(sample_.payload().size()),
          .payload = or_null(sample_.payload()),
          .branch_count = tail.branches.size() / 3,
          .branches = or_null(tail.branches.bytes()),
          .chain_length = tail.call_chain.size(),
          .chain = or_null(tail.call_chain.bytes()),
          .event = sample_.event().name.c_str()};
}

bool Dlfilter::is_64_bit(const model::File& file) {
  const auto [entry, is_new] = widths_.try_emplace(&file);
  if (!is_new) return entry->second;
  const auto* binary = dynamic_cast<const symbols::ElfBinary*>(file.binary.get());
  if (const auto elf = binary != nullptr ? binary->files().open_runtime() : std::nullopt) {
    return entry->second = elf->header().e_ident[EI_CLASS] == ELFCLASS64;
  }
  const auto architecture = sample_.recording().architecture();
  return entry->second = architecture.find("64") != std::string::npos || architecture == "s390x";
}

dlfilter::Place Dlfilter::describe(const Place& place) {
  dlfilter::Place described{.offset = place.offset, .in_kernel = place.in_kernel};
  if (const auto* file = place.file) {
    described.file = script_name_of(*file).c_str();
    described.is_64_bit = is_64_bit(*file);
    described.build_id_size = static_cast<std::uint32_t>(file->build_id.size());
    described.build_id = file->build_id.data();
  }
  if (const auto* symbol = place.symbol) {
    described.offset_in_symbol = static_cast<std::uint32_t>(place.offset - symbol->start);
    described.symbol = symbol->name.data();  // A function's name is a whole std::string.
    described.symbol_start = symbol->start;
    described.symbol_end = symbol->start + symbol->length;
    described.binding = sample_.binding(place);
  }
  return described;
}

dlfilter::Services Dlfilter::services() {
  using Found = const dlfilter::Place*;
  static constexpr auto of = [](void* context) -> auto& {
    return *static_cast<Dlfilter*>(context);
  };
  dlfilter::Services table{};
  table.resolve_ip = [](void* context) {
    auto& self = of(context);
    return serve<Found>(self.sample_, nullptr, [&] {
      self.code_ = self.describe(self.sample_.code());
      self.code_.is_filtered_out = !self.is_chosen_;
      self.code_.thread_name = self.sample_.thread().name.c_str();
      return &self.code_;
    });
  };
  table.resolve_addr = [](void* context) {
    auto& self = of(context);
    return serve<Found>(self.sample_, nullptr, [&] {
      const auto target = self.sample_.target();
      return target ? &(self.target_ = self.describe(*target)) : nullptr;
    });
  };
  table.args = [](void* context, int* count) {
    if (count != nullptr) *count = static_cast<int>(of(context).options_.arguments.size());
    return of(context).arguments_.data();
  };
  table.resolve_address = [](void* context, std::uint64_t address, dlfilter::Place* place) {
    auto& self = of(context);
    return serve(self.sample_, -1, [&] {
      if (place == nullptr || place->size < sizeof(place->size)) return -1;
      const auto described = self.describe(self.sample_.locate(address));
      perfhost_copy_struct(place, &described);
      return 0;
    });
  };
  table.insn = [](void* context, std::uint32_t* length) {
    auto& sample = of(context).sample_;
    const auto bytes = serve<std::string_view>(sample, {}, [&] { return sample.instruction(); });
    if (length != nullptr) *length = static_cast<std::uint32_t>(bytes.size());
    return bytes.empty() ? nullptr : bytes.data();
  };
  table.srcline = [](void* context, std::uint32_t* line) {
    auto& self = of(context);
    const auto source =
        serve<symbols::SourceLine>(self.sample_, {}, [&] { return self.sample_.source_line(); });
    if (line != nullptr) *line = source.line;
    const auto& path = self.source_paths_.try_emplace(source.path, source.path).first->second;
    return path.empty() ? nullptr : path.c_str();
  };
  table.attr = [](void* context) {
    auto& sample = of(context).sample_;
    return sample ? &sample.event().attributes : nullptr;
  };
  table.object_code = [](void* context, std::uint64_t address, void* buffer, std::uint32_t size) {
    auto& sample = of(context).sample_;
    return serve(sample, -1, [&] { return read_code(sample.locate(address), buffer, size); });
  };
  table.al_cleanup = [](void*, dlfilter::Place*) {};  // A place owns nothing.
  return table;
}

}  // namespace perfhost::script
