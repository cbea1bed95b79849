#include <unistd.h>

#include <algorithm>
#include <perfhost/command.hpp>

#include "engine/capture/sample/guests.hpp"
#include "engine/rewrite/build_ids.hpp"
#include "engine/rewrite/downgrade.hpp"
#include "engine/rewrite/jit.hpp"
#include "engine/rewrite/mapping_ids.hpp"
#include "engine/rewrite/record_feed.hpp"
#include "engine/rewrite/sched_stat.hpp"
#include "engine/rewrite/trace_samples.hpp"
#include "engine/sources/records/describe.hpp"
#include "frontend/workflows/reading.hpp"
#include "os/folder_entry.hpp"
#include "support/recording_folder.hpp"

namespace perfhost::rewrite {
namespace {

using Stages = std::vector<std::unique_ptr<Stage>>;

class Inject {
 public:
  static constexpr auto examples = "perfhost inject --jit -i perf.data -o jitted.data";

  void declare(Options& options) {
    options.value("input,i", input_path_, "FILE",
                  "The recording (default: a pipe on standard input, or perf.data)");
    options.value("output,o", output_path_, "FILE", "The copy (default: - for standard output)");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.flag("verbose,v", verbose_, "Show each build id and jitdump file that is added");
    options.flag("build-ids,b", build_ids_.of_sampled, "Add the build ids of sampled files");
    options.flag("buildid-all", build_ids_.of_all, "Add the build ids of all mapped files");
    options.flag("mmap2-buildids,B", identifies_needed_,
                 "Put build ids into the mappings, and drop those of files that\nno sample needs");
    options.flag("mmap2-buildid-all", identifies_all_, "Put build ids into all the mappings");
    options.on_value("known-build-ids", "'ID PATH,...'", "Give these paths these build ids",
                     [this](std::string_view list) { build_ids_.add_known(list); });
    options.flag("jit,j", maps_jit_, "Write and map an ELF image for each function of a JIT");
    options.flag("sched-stat,s", merges_sleep_,
                 "Charge the time that threads slept to where they switched out");
    options.custom("itrace", PERFHOST_VALUE_ATTACHED, "WHAT", hardware_trace::ItraceOptions::help,
                   [this](const Options::Use& use) {
                     itrace_ = use.negated ? "" : use.value.value_or("ibxwpoefmtaM");
                     hardware_trace::ItraceOptions::parse(itrace_);
                   });
    options.flag("strip", strips_, "With --itrace, keep no other samples");
    options.value("symfs", paths_.root, "FOLDER",
                  "Look for the recording's files under this folder");
    options.value("vmlinux,k", paths_.kernel_image, "FILE", "The kernel's ELF file");
    options.flag("ignore-vmlinux", paths_.ignores_kernel_image,
                 "Read no ELF file of the kernel, even one that -k gives");
    options.value("kallsyms", paths_.kernel_symbols, "FILE",
                  "For --itrace: a copy of /proc/kallsyms, with a kcore beside it");
    options.value("guestmount", paths_.guest_mount, "FOLDER",
                  "Add the build ids of guests' kernels, from their roots in here");
  }

  int run(const Invocation& invocation) const {
    const auto& host = invocation.host;
    if (strips_ && itrace_.empty()) throw UsageError("--strip needs --itrace");
    if (is_part_of(input_path_.empty() ? "perf.data" : input_path_, output_path_))
      throw UsageError("the output would replace a part of the recording: " + output_path_);
    auto input = open_input();
    auto needed = find_needed(host, input);
    RecordFeed feed(host, std::move(input));
    Output output(host, output_path_, feed.reader().metadata().order);
    const Context context{host,
                          feed.reader(),
                          sources::origin_of(feed.reader(), frontend::with_settings(host, paths_)),
                          output,
                          verbose_,
                          isatty(STDERR_FILENO) != 0};
    const auto decoded = open_trace(context, feed.reader());
    feed.copy_header(output);
    add_guest_build_ids(context);
    const auto stages = make_stages(context, std::move(needed));
    for (std::size_t index = 0; index < stages.size(); ++index) {
      stages[index]->send_to(index + 1 < stages.size() ? *stages[index + 1] : output);
    }
    // The files of a folder have no rounds, so a copy gets its own.
    const bool is_folder =
        feed.reader().metadata().features.contains(perfdata::Feature::directory_format);
    const bool by_time = is_folder || feed.reader().joins_chains() ||
                         std::ranges::any_of(stages, &Stage::needs_time_order);
    if (by_time) output.make_rounds();
    feed.play(*stages.front(), by_time, decoded.get());
    for (const auto& stage : stages) stage->finish();
    output.finish();
    return 0;
  }

 private:
  perfdata::Input open_input() const {
    auto input = perfdata::Input::open(input_path_, force_);
    input.keeps_trace = true;
    return input;
  }

  // It takes a reading of its own, so a pipe is kept in a file first.
  std::optional<Paths> find_needed(const Host& host, perfdata::Input& input) const {
    if (!identifies_needed_ || identifies_all_) return std::nullopt;
    if (!input.seekable) input.make_seekable({});
    auto again = perfdata::Input::open(kernel::path_of_descriptor(input.file), true);
    again.name = input.name;
    again.folder = input.folder;
    return find_needed_files(host, std::move(again), frontend::with_settings(host, paths_));
  }

  void add_guest_build_ids(const Context& context) const {
    if (paths_.guest_mount.empty()) return;
    if (context.metadata().order != kernel::ByteOrder::native)
      throw Error("--guestmount needs a recording of this machine's byte order");
    context.output.add_build_ids(capture::describe_guest_kernels(paths_).build_ids);
  }

  std::unique_ptr<hardware_trace::TraceMerger> open_trace(const Context& context,
                                                          perfdata::Reader& reader) const {
    if (itrace_.empty()) return nullptr;
    auto decoded =
        hardware_trace::TraceMerger::open(context.host, reader, context.origin, {itrace_});
    if (!decoded) throw Error(reader.input().name + " has no hardware trace for --itrace");
    if (hardware_trace::ItraceOptions::parse(itrace_).branch_stack_size != 0) {
      context.output.add_feature(perfdata::Feature::branch_stack, {});
    }
    return decoded;
  }

  // In the order that records pass them.
  Stages make_stages(const Context& context, std::optional<Paths> needed) const {
    Stages stages;
    if (!itrace_.empty()) stages.push_back(make_trace_replacer(context, strips_));
    if (merges_sleep_) stages.push_back(make_sleep_merger(context));
    if (!build_ids_.is_empty()) stages.push_back(make_build_id_adder(context, build_ids_));
    if (identifies_needed_ || identifies_all_)
      stages.push_back(make_mapping_identifier(context, build_ids_, std::move(needed)));
    if (maps_jit_) stages.push_back(make_jit_mapper(context));
    stages.push_back(make_downgrade(context));
    return stages;
  }

  std::string input_path_;
  std::string output_path_ = "-";
  bool force_ = false;
  bool verbose_ = false;
  BuildIdRequest build_ids_;
  bool identifies_needed_ = false;
  bool identifies_all_ = false;
  bool maps_jit_ = false;
  bool merges_sleep_ = false;
  std::string itrace_;  // Empty if a trace is to be copied.
  bool strips_ = false;
  symbols::SearchPaths paths_;
};

}  // namespace
}  // namespace perfhost::rewrite

PERFHOST_PLUGIN(perfhost::command<perfhost::rewrite::Inject>(
    "inject", "Copy a recording, adding build ids, JIT code, sleep times or decoded traces"))
