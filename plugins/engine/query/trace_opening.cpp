#include "engine/query/trace_opening.hpp"

#include "engine/sources/records/file_table.hpp"
#include "engine/query/thread_count.hpp"

namespace perfhost::profile {
namespace {

// The files of a whole recording. They are known before its first sample is read, and other threads
// read them, so they are kept apart from those that give names.
class TracedFiles {
 public:
  TracedFiles(const perfdata::Metadata& metadata, const symbols::Origin& origin)
      : files_(catalog_, metadata, origin) {}

  decoding::MappedCode map(kernel::Record record) {
    const auto parsed = kernel::MappingRecord::parse(record);
    const Mapping mapping = record.mode() != PERFHOST_MODE_KERNEL ? files_.user_mapping(parsed)
                            : parsed.path.starts_with(perfdata::kernel_name)
                                ? files_.kernel_mapping(parsed)
                                : files_.module_mapping(parsed);
    return {parsed.start, mapping.end, mapping.bias, catalog_.files[mapping.file].binary.get()};
  }

 private:
  Catalog catalog_;
  FileTable files_;
};

}  // namespace

std::unique_ptr<decoding::DecodedRecords> open_trace(const Host& host, perfdata::Reader& reader,
                                                     const symbols::Origin& origin,
                                                     const ReadSettings& settings) {
  const auto info = decoding::TraceInfo::find(reader.input(), reader.metadata());
  if (!info) return nullptr;
  const auto files = std::make_shared<TracedFiles>(reader.metadata(), origin);
  const decoding::Request request{
      .itrace = settings.itrace,
      .prefers_calls = settings.prefers_calls,
      .threads = wanted_threads(),
      .mapper = [files](kernel::Record record) { return files->map(record); }};
  return std::make_unique<decoding::DecodedRecords>(host, reader, *info, request);
}

}  // namespace perfhost::profile
