#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "build_options.hpp"
#include "left_out.hpp"
#include "support/left_out.hpp"

namespace {

struct Help {
  static constexpr auto arguments = "[COMMAND|keys|formats]";
  static constexpr auto examples = "perfhost help report\nperfhost help keys";

  static int run(const perfhost::Invocation& invocation) {
    auto words = invocation.arguments;
    words.insert(words.begin(), "--help");
    invocation.host.run(words);
    return 0;
  }
};

struct Version {
  static constexpr auto examples = "perfhost version --build-options";

  bool shows_build_options = false;

  void declare(perfhost::Options& options) {
    options.flag("build-options", shows_build_options,
                 "Also list the features, as perf names them");
  }

  int run(const perfhost::Invocation& invocation) const {
    invocation.host.run({"--version"});
    if (!shows_build_options) return 0;
    for (const auto& option : build_options(invocation.host)) perfhost::write_stdout(option.line());
    return 0;
  }
};

struct Check {
  static constexpr auto arguments = "feature NAME[,...]";
  static constexpr auto examples = "perfhost check feature zstd,libpfm4";

  bool is_quiet = false;

  void declare(perfhost::Options& options) {
    options.flag("quiet,q", is_quiet, "Answer by the exit status alone");
  }

  static int run(const perfhost::Invocation&) {
    throw perfhost::UsageError("say what to check, as in 'check feature zstd'");
  }
};

struct CheckFeature : Check {
  static constexpr auto arguments = "NAME[,...]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  int run(const perfhost::Invocation& invocation) const {
    std::vector<std::string> names;
    for (const auto& list : invocation.arguments)
      std::ranges::move(perfhost::split_list(list), std::back_inserter(names));
    if (names.empty())
      throw perfhost::UsageError("name a feature: 'version --build-options' lists them");
    const auto options = build_options(invocation.host);
    bool has_all = true;
    for (const auto& name : names) {
      const auto& option = find_build_option(options, name);
      if (!is_quiet) perfhost::write_stdout(option.line());
      has_all = has_all && option.is_on;
    }
    return has_all ? 0 : 1;
  }
};

constexpr perfhost::Provider<perfhost::LeftOut> left_out{
    perfhost::left_out_interface,
    perfhost::left_out_provider,
    "What to use in place of the commands and options that are left out",
    {sizeof(perfhost::LeftOut), perfhost::instead_of}};

}  // namespace

PERFHOST_PLUGIN(
    perfhost::command<Help>("help",
                            "List the commands, a command's options, the sort keys or the formats"),
    perfhost::command<Version>("version", "Show the version"),
    perfhost::command<Check>("check", "Tell a script what this installation has"),
    perfhost::command<CheckFeature>("check feature",
                                    "Succeed if the features, as perf names them, are all here"),
    left_out)
