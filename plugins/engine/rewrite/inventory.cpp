#include "engine/rewrite/inventory.hpp"

#include <algorithm>
#include <set>

#include "engine/query/recording.hpp"
#include "engine/sources/perf/perf_source.hpp"

namespace perfhost::rewrite {
namespace {

using kernel::kernel_name;
using perfdata::BuildId;
using perfdata::Metadata;

class FileList {
 public:
  // The metadata has the ids by path alone, and perf lists them in the order of the header.
  explicit FileList(const Metadata& metadata) : metadata_(metadata) {
    constexpr std::size_t path_offset = 28;
    auto section = metadata.feature(perfdata::Feature::build_ids);
    while (section && section->rest().size() > kernel::record_header_size + path_offset) {
      const kernel::Record record(section->rest().data(), metadata.order);
      if (record.size() < kernel::record_header_size + path_offset ||
          record.size() > section->rest().size()) {
        break;
      }
      section->bytes(record.size());
      auto body = record.body();
      const auto field = body.bytes(path_offset).substr(4);
      const auto path = body.trailing_text();
      const bool has_size = (record.misc() & perfdata::build_id_has_size) != 0;
      const auto own = field.substr(0, has_size ? std::min<std::uint8_t>(field[20], 20) : 20);
      add(path, record.mode() >= PERF_RECORD_MISC_GUEST_KERNEL ? own : metadata.build_id_of(path));
    }
  }

  void observe(kernel::Record record) {
    if (record.type() != PERF_RECORD_MMAP && record.type() != PERF_RECORD_MMAP2) return;
    const auto mapping = kernel::MappingRecord::parse(record);
    add(mapping.path.starts_with(kernel_name) ? kernel_name : mapping.path, mapping.build_id);
  }

  std::vector<BuildId> finish() && {
    // A pipe's ids come as records. The kernel may be listed already, under its ELF file's path.
    const auto kernel_id = metadata_.build_id_of(kernel_name);
    const bool lists_kernel = std::ranges::count(files_, kernel_id, &BuildId::bytes) != 0;
    for (const auto& [path, build_id] : metadata_.build_ids) {
      if (path != kernel_name || !lists_kernel) add(path, build_id);
    }
    return std::move(files_);
  }

 private:
  void add(std::string_view path, std::string_view build_id) {
    if (!build_id.empty() && known_.emplace(path, build_id).second) {
      files_.push_back({std::string(path), std::string(build_id)});
    }
  }

  const Metadata& metadata_;
  std::set<std::pair<std::string, std::string>> known_;
  std::vector<BuildId> files_;
};

std::vector<BuildId> list_all(const Host& host, perfdata::Input input) {
  perfdata::Reader reader(std::move(input));
  const auto& metadata = reader.metadata();
  FileList list(metadata);
  const bool header_has_all =
      !metadata.is_pipe_format && metadata.features.contains(perfdata::Feature::build_ids) &&
      std::ranges::none_of(metadata.events,
                           [](const auto& event) { return event.attributes.build_id != 0; });
  while (!header_has_all) {
    const auto records = reader.next();
    if (records.empty()) break;
    for (const auto& record : records) list.observe({record.bytes, metadata.order});
  }
  for (const auto& warning : reader.warnings()) host.warn(warning);
  return std::move(list).finish();
}

std::vector<BuildId> list_sampled(const Host& host, perfdata::Input input, bool with_stacks,
                                  const symbols::SearchPaths& paths) {
  model::ReadSettings settings{.advice = model::Advice::none, .paths = paths};
  settings.stacks = with_stacks;
  settings.inlines = settings.ordered_samples = false;
  settings.other_records = settings.runtime_frames = true;
  settings.hardware_trace = false;
  query::Recording recording(
      std::make_unique<sources::PerfSource>(host, std::move(input), settings));
  const auto& metadata = sources::reader_of(recording.source())->metadata();
  FileList list(metadata);
  while (const auto* batch = recording.next()) {
    for (const auto& other : batch->others) {
      if (other.record) list.observe(*other.record);
    }
  }
  recording.conclude();

  auto files = std::move(list).finish();
  // A hardware trace may have passed through any of them.
  if (metadata.features.contains(perfdata::Feature::auxtrace)) return files;
  std::set<std::string> sampled;
  for (const auto& file : recording.catalog().files) {
    if (file.was_hit) sampled.insert(file.path);
  }
  std::set<std::string> listed;
  std::erase_if(files, [&](const BuildId& file) {
    const bool is_kernel = file.bytes == metadata.build_id_of(kernel_name);
    return !sampled.contains(*listed.emplace(is_kernel ? kernel_name : file.path).first);
  });
  for (const auto& file : recording.catalog().files) {
    if (file.was_hit && !file.is_added && listed.insert(file.path).second)
      files.push_back({file.path});
  }
  return files;
}

}  // namespace

std::vector<BuildId> list_files(const Host& host, perfdata::Input input, Scope scope,
                                const symbols::SearchPaths& paths) {
  return scope == Scope::all
             ? list_all(host, std::move(input))
             : list_sampled(host, std::move(input), scope == Scope::on_stacks, paths);
}

}  // namespace perfhost::rewrite
