#include <fmt/format.h>

#include <filesystem>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>

#include "frontend/workflows/reading.hpp"
#include "os/output_file.hpp"
#include "perf_json.hpp"
#include "support/printable.hpp"
#include "support/recording_folder.hpp"

namespace perfhost::data {
namespace {

struct Data {
  static constexpr auto arguments = "convert [ARGUMENT...]";
  static constexpr auto examples = "perfhost data convert --to-json perf.json";

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty()) throw UsageError("data needs the action convert");
    throw UsageError(unknown_name_message("action", invocation.arguments.front(), {"convert"}));
  }
};

class Convert {
 public:
  static constexpr auto examples = "perfhost data convert -i perf.data --to-json perf.json";

  void declare(Options& options) {
    options.value("to-json", output_, "FILE",
                  "Write the samples to this file (- is standard output)");
    options.value("input,i", input_, "FILE", "The recording (default: perf.data; - is a pipe)");
    options.flag("force,f", force_, "Replace the output, and read a file that another user owns");
    options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
    options.flag("all", conversion_.with_records,
                 "Add the records that are no samples, such as mappings and forks");
    options.flag("tod", conversion_.in_wall_time,
                 "Give times in nanoseconds since 1970. It needs 'record -k'");
  }

  int run(const Invocation& invocation) const {
    if (output_.empty()) throw UsageError("say where to write: --to-json FILE");
    auto recording = frontend::open_perf_data(
        invocation.host, perfdata::Input::open(input_, force_), {.merges_waits = false});
    std::optional<kernel::OutputFile> file;
    if (output_ != "-") {
      check_output(recording.name());
      file.emplace(output_);
    }
    std::uint64_t bytes = 0;
    JsonWriter json([&](std::string_view text) {
      file ? file->write(text) : write_stdout(text);
      bytes += text.size();
    });
    const std::uint64_t count = write_perf_json(recording, conversion_, json);
    if (file) file->publish();
    recording.conclude();
    if (is_quiet_) return 0;
    fmt::print(stderr, "[ perf data convert: Converted '{}' into JSON data '{}' ]\n",
               printable(recording.name()), printable(output_));
    fmt::print(stderr, "[ perf data convert: Converted and wrote {:.3f} MB ({} samples) ]\n",
               static_cast<double>(bytes) / (1 << 20), count);
    return 0;
  }

 private:
  void check_output(const std::string& recording) const {
    std::error_code missing;
    if (std::filesystem::equivalent(input_ == "-" ? "/dev/stdin" : recording, output_, missing) ||
        is_part_of(recording, output_))
      throw UsageError("the output would replace the recording " + output_);
    if (!force_ && std::filesystem::is_regular_file(output_, missing))
      throw Error(output_ + " exists already (-f replaces it)");
  }

  std::string input_;
  std::string output_;
  bool force_ = false;
  bool is_quiet_ = false;
  Conversion conversion_;
};

}  // namespace
}  // namespace perfhost::data

PERFHOST_PLUGIN(
    perfhost::command<perfhost::data::Data>("data", "Convert a recording, as perf does"),
    perfhost::command<perfhost::data::Convert>("data convert",
                                               "Write a recording's samples in perf's JSON form"))
