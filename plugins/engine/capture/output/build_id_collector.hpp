#pragma once

#include <map>
#include <optional>

#include "engine/capture/output/sampled_code.hpp"
#include "engine/perfdata/metadata.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// Lists the build id of each mapped file. Where the kernel gave none it is read from the file at
// once, since the file may be gone by the end.
class BuildIdCollector {
 public:
  explicit BuildIdCollector(const kernel::Machine& machine) : machine_(machine) {}

  // Takes an MMAP or MMAP2 record. Returns the build id if the path is new and has one.
  std::optional<perfdata::BuildId> observe(kernel::Record record);

  // Leaves out a path that held two builds: a recording has room for one, and it would lend its
  // names to the other.
  std::vector<perfdata::BuildId> all() const;

  // The builds that the samples may need for their names.
  std::vector<perfdata::BuildId> sampled(SampledCode& code) const;

 private:
  struct MappedFile {
    perfdata::BuildId build_id;
    std::vector<SampledCode::Range> ranges;
  };

  std::string read_build_id(const kernel::MappingRecord& mapping, bool in_kernel) const;

  const kernel::Machine& machine_;
  std::map<std::tuple<std::string, kernel::Inode, std::string>, MappedFile> seen_;

  std::map<std::string, perfdata::BuildId> by_path_;
};

}  // namespace perfhost::capture
