#include <fmt/format.h>

#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>

#include "engine/rewrite/embedding.hpp"
#include "frontend/workflows/reading.hpp"
#include "os/write_claim.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

class Archive {
 public:
  static constexpr auto arguments = "[FILE]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost archive perf.data";

  void declare(Options& options) {
    options.value("input,i", path_, "FILE",
                  "The recording, which is changed in place (default: perf.data)");
    options.flag("force,f", force_, "Accept a file that another user owns");
    options.flag("quiet,q", quiet_, "Show no warnings, progress or summary");
    sources_.declare(options);
  }

  int run(const Invocation& invocation) const {
    const auto& given = invocation.arguments;
    if (given.size() + (path_.empty() ? 0 : 1) > 1) throw UsageError("expected one recording");
    const std::string path = !given.empty() ? given.front() : path_.empty() ? "perf.data" : path_;
    std::optional<kernel::WriteClaim> claim;
    if (std::filesystem::is_regular_file(path)) {
      claim.emplace(kernel::FolderEntry(path, kernel::FolderEntry::LastLink::followed));
    }
    auto recording = frontend::open_perf_data(
        invocation.host, perfdata::Input::open(path, force_),
        {.inlines = false,
         .ordered_samples = false,
         .progress = !quiet_,
         .paths = {sources_.root, sources_.kernel_image, sources_.kernel_symbols}});
    const auto [files, addresses, bytes] =
        rewrite::embed_symbols(recording, rewrite::Extent::all_files, true);
    if (!quiet_) {
      fmt::print(stderr,
                 "[ perfhost archive: Embedded {} addresses of {} files in {} ({:.3f} MB) ]\n",
                 addresses, files, printable(path), static_cast<double>(bytes) / (1 << 20));
    }
    return 0;
  }

 private:
  std::string path_;
  NameSources sources_;
  bool force_ = false;
  bool quiet_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Archive>(
    "archive", "Store in a recording the names that it needs, for use on any machine"))
