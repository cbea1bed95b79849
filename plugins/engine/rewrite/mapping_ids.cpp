#include "engine/rewrite/mapping_ids.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "engine/perfdata/encoder.hpp"
#include "engine/rewrite/build_id_finder.hpp"
#include "engine/rewrite/inventory.hpp"
#include "engine/symbols/elf/inner_image.hpp"
#include "engine/symbols/jit/jit_records.hpp"
#include "engine/symbols/jit/perf_map.hpp"

namespace perfhost::rewrite {
namespace {

class MappingIdentifier final : public Stage {
 public:
  MappingIdentifier(const Context& context, BuildIdRequest request, std::optional<Paths> needed)
      : context_(context),
        request_(std::move(request)),
        finder_(context, request_),
        needed_(std::move(needed)) {
    request_.of_all = true;
  }

  void take(const Item& item) override {
    const auto& record = item.record;
    if ((record.type() != PERF_RECORD_MMAP && record.type() != PERF_RECORD_MMAP2) ||
        record.mode() >= PERF_RECORD_MISC_GUEST_KERNEL)
      return pass(item);
    const auto mapping = kernel::MappingRecord::parse(record);
    if (record.mode() == PERF_RECORD_MISC_USER && is_unneeded(mapping)) return;
    // The place of the id may hold what finds an image inside the file.
    if ((mapping.protection & PROT_EXEC) == 0 || !mapping.build_id.empty() ||
        symbols::noted_image_offset(mapping) != 0)
      return pass(item);
    const auto [known, is_new] = build_ids_.try_emplace({std::string(mapping.path), mapping.inode});
    if (is_new) known->second = finder_.find(record).substr(0, longest_build_id);
    if (known->second.empty()) return pass(item);
    const auto rewritten = with_build_id(record, mapping, known->second);
    pass({{rewritten.data(), record.order()}, item.time});
  }

 private:
  static constexpr std::size_t longest_build_id = 20;

  bool is_unneeded(const kernel::MappingRecord& mapping) const {
    if (!needed_ || !mapping.path.starts_with('/') || symbols::is_anonymous(mapping.path) ||
        symbols::is_jit_dump(mapping.path) || mapping.path.ends_with(" (deleted)") ||
        needed_->contains(mapping.path))
      return false;
    const auto& metadata = context_.metadata();
    constexpr std::uint64_t other_addresses = PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK;
    return !metadata.features.contains(perfdata::Feature::auxtrace) &&
           std::ranges::none_of(metadata.events, [](const auto& event) {
             return (event.attributes.sample_type & other_addresses) != 0;
           });
  }

  static std::string with_build_id(kernel::Record record, const kernel::MappingRecord& mapping,
                                   std::string build_id) {
    // The path stays as it is, with its padding and what follows.
    const std::string_view from_path(mapping.path.data(), record.data() + record.size());
    perfdata::Encoder body(record.order());
    body.i32(mapping.pid).i32(mapping.tid);
    body.u64(mapping.start).u64(mapping.length).u64(mapping.file_offset);
    body.u8(build_id.size()).u8(0).u16(0);
    build_id.resize(longest_build_id);
    body.append(build_id).u32(mapping.protection).u32(mapping.flags).append(from_path);
    return body.record(PERF_RECORD_MMAP2, record.misc() | PERF_RECORD_MISC_MMAP_BUILD_ID);
  }

  const Context& context_;
  BuildIdRequest request_;
  BuildIdFinder finder_;
  std::optional<Paths> needed_;
  std::map<std::pair<std::string, kernel::Inode>, std::string> build_ids_;
};

}  // namespace

Paths find_needed_files(const Host& host, perfdata::Input input,
                        const symbols::SearchPaths& paths) {
  Paths needed;
  for (const auto& file : list_files(host, std::move(input), Scope::on_stacks, paths))
    needed.insert(file.path);
  return needed;
}

std::unique_ptr<Stage> make_mapping_identifier(const Context& context, BuildIdRequest request,
                                               std::optional<Paths> needed) {
  return std::make_unique<MappingIdentifier>(context, std::move(request), std::move(needed));
}

}  // namespace perfhost::rewrite
