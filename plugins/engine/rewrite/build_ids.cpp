#include "engine/rewrite/build_ids.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "engine/capture/output/cache_filling.hpp"
#include "engine/capture/output/sampled_code.hpp"
#include "engine/query/sample_filter.hpp"
#include "engine/rewrite/build_id_finder.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "support/printable.hpp"

namespace perfhost::rewrite {
namespace {

using kernel::kernel_name;
using perfdata::BuildId;

std::string from_hex(std::string_view text) {
  std::string bytes;
  for (auto rest = text; rest.size() >= 2; rest.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(rest.data(), rest.data() + 2, byte, 16).ptr != rest.data() + 2) break;
    bytes += static_cast<char>(byte);
  }
  if (bytes.empty() || bytes.size() > 20 || 2 * bytes.size() != text.size()) {
    throw Error(fmt::format("'{}' is no build id: expected 1 to 20 bytes in hexadecimal", text));
  }
  return bytes;
}

class BuildIdAdder final : public Stage {
 public:
  BuildIdAdder(const Context& context, BuildIdRequest request)
      : context_(context),
        request_(std::move(request)),
        finder_(context, request_),
        // A pipe's reader needs an id before the mapping, when it is too early to know of samples.
        waits_for_samples_(!request_.of_all && !context.output.is_pipe()) {}

  void take(const Item& item) override {
    const auto& record = item.record;
    if (record.type() == PERF_RECORD_SAMPLE && waits_for_samples_) {
      const auto& events = context_.reader.events();
      const std::uint32_t event = events.event_of(record);
      if (event != perfdata::EventIndex::unknown) sampled_.note(record, events.layout(event));
    } else if (record.type() == PERF_RECORD_MMAP || record.type() == PERF_RECORD_MMAP2) {
      note_mapping(record);
    } else if (record.type() == perfdata::auxtrace_record) {
      waits_for_samples_ = false;  // A trace may have passed through any file.
    }
    pass(item);
  }

  void finish() override {
    if (context_.output.is_pipe()) return;
    std::vector<BuildId> added;
    const auto was_sampled = [this](const auto& range) { return sampled_.touches(range); };
    for (const auto& [path, file] : files_) {
      if (waits_for_samples_ && !request_.known.contains(path) &&
          std::ranges::none_of(file.ranges, was_sampled)) {
        continue;
      }
      if (add(file.build_id) && !request_.known.contains(path)) added.push_back(file.build_id);
    }
    const auto cache = cache::BuildIdCache::of(context_.host);
    if (!cache || !context_.origin.paths.root.empty()) return;
    // As after a long recording, which keeps the kernel's symbols too.
    const capture::Totals totals{.nanoseconds = UINT64_MAX};
    const symbols::HeldFiles none(context_.origin.here);
    for (const auto& problem : fill_cache(*cache, context_.origin.here, none, added, totals)) {
      tell(problem);
    }
  }

 private:
  struct MappedFile {
    BuildId build_id;
    std::set<std::pair<kernel::Inode, std::string>> versions;
    std::vector<capture::SampledCode::Range> ranges;
  };

  void note_mapping(kernel::Record record) {
    const auto mapping = kernel::MappingRecord::parse(record);
    const bool in_kernel = record.mode() == PERF_RECORD_MISC_KERNEL;
    const bool in_guest = record.mode() >= PERF_RECORD_MISC_GUEST_KERNEL;
    const std::string path(mapping.path.starts_with(kernel_name) ? kernel_name : mapping.path);
    if ((mapping.protection & PROT_EXEC) == 0 || in_guest ||
        !context_.metadata().build_id_of(path).empty()) {
      return;
    }
    const auto [entry, is_new] = files_.try_emplace(path);
    auto& file = entry->second;
    // A kernel whose addresses were hidden from the recorder has an empty range.
    file.ranges.push_back(
        {mapping.pid, mapping.start, mapping.length != 0 ? mapping.length : UINT64_MAX});
    if (!file.versions.emplace(mapping.inode, mapping.build_id).second) return;
    auto bytes = finder_.find(record);
    if (is_new) {
      file.build_id = {path, std::move(bytes), in_kernel};
      if (context_.output.is_pipe()) add(file.build_id);
    } else if (bytes != file.build_id.bytes) {
      file.build_id.bytes.clear();  // One build would lend its names to the other.
    }
  }

  bool add(const BuildId& build_id) {
    if (build_id.bytes.empty()) return false;
    context_.output.add_build_id(build_id);
    tell(fmt::format("{} {}", symbols::to_hex(build_id.bytes), build_id.path));
    return true;
  }

  void tell(const std::string& news) const {
    if (context_.is_verbose) fmt::print(stderr, "{}\n", printable(news));
  }

  const Context& context_;
  BuildIdRequest request_;
  BuildIdFinder finder_;
  bool waits_for_samples_;
  capture::SampledCode sampled_;
  std::map<std::string, MappedFile> files_;
};

}  // namespace

void BuildIdRequest::add_known(std::string_view list) {
  for (const std::string_view item : query::parse_name_list(list)) {
    const auto id = item.substr(0, item.find(' '));
    const auto path = item.find_first_not_of(' ', id.size());
    if (path == item.npos) throw Error(fmt::format("expected an id and a path, not '{}'", item));
    known[std::string(item.substr(path))] = from_hex(id);
  }
}

std::unique_ptr<Stage> make_build_id_adder(const Context& context, BuildIdRequest request) {
  return std::make_unique<BuildIdAdder>(context, std::move(request));
}

}  // namespace perfhost::rewrite
