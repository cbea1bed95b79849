#include "build_options.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <perfhost/suggest.hpp>

namespace perfhost {
namespace {

// A feature is on if the provider that has it is installed, whichever library that uses.
struct Feature {
  std::string_view name;
  std::string_view macro;
  std::string_view provider;
};

constexpr auto features = std::to_array<Feature>({
    {"aio", "AIO", "record"},
    {"bpf", "LIBBPF", "bpf"},
    {"bpf_skeletons", "BPF_SKEL"},
    {"debuginfod", "DEBUGINFOD", "report"},
    {"dwarf", "DWARF", "report"},
    {"dwarf_getlocations", "DWARF_GETLOCATIONS", "probe"},
    {"dwarf-unwind", "DWARF_UNWIND", "report"},
    {"auxtrace", "AUXTRACE", "intel-pt"},
    {"get_cpuid", "AUXTRACE", "intel-pt"},  // The name of auxtrace in perf 6.1.
    {"libaudit", "LIBAUDIT"},
    {"libbfd", "LIBBFD"},
    {"libcapstone", "LIBCAPSTONE", "annotate"},
    {"libcrypto", "LIBCRYPTO"},
    {"libdw-dwarf-unwind", "DWARF", "report"},
    {"libelf", "LIBELF", "report"},
    {"libnuma", "LIBNUMA", "bench numa mem"},
    {"libopencsd", "CSTRACE"},
    {"libperl", "LIBPERL", "script-perl"},
    {"libpfm4", "LIBPFM", "libpfm4"},
    {"libpython", "LIBPYTHON", "script-python"},
    {"libslang", "SLANG", "browse"},
    {"libtraceevent", "LIBTRACEEVENT", "script"},
    {"libunwind", "LIBUNWIND"},
    {"lzma", "LZMA", "report"},
    {"numa_num_possible_cpus", "LIBNUMA", "bench numa mem"},
    {"syscall_table", "SYSCALL_TABLE", "trace"},
    {"zlib", "ZLIB", "report"},
    {"zstd", "ZSTD", "record"},
});

std::string macro_of(const Feature& feature) {
  const bool is_plain = feature.name == "libpfm4" || feature.name == "libtraceevent" ||
                        feature.name == "bpf_skeletons";
  return fmt::format("HAVE_{}{}", feature.macro, is_plain ? "" : "_SUPPORT");
}

}  // namespace

std::string BuildOption::line() const {
  return fmt::format("{:>22}: [ {:3} ]  # {}\n", name, is_on ? "on" : "OFF", macro);
}

std::vector<BuildOption> build_options(const Host& host) {
  const auto providers = host.providers();
  std::vector<BuildOption> options;
  for (const auto& feature : features) {
    const bool is_on = std::ranges::any_of(providers, [&](const perfhost_provider& each) {
      return each.problem == nullptr && each.name == feature.provider;
    });
    options.push_back({feature.name, macro_of(feature), is_on});
  }
  return options;
}

const BuildOption& find_build_option(const std::vector<BuildOption>& options,
                                     const std::string& word) {
  std::vector<std::string> names;
  for (const auto& option : options) {
    if (strcasecmp(word.c_str(), names.emplace_back(option.name).c_str()) == 0 ||
        strcasecmp(word.c_str(), option.macro.c_str()) == 0)
      return option;
  }
  throw Error(unknown_name_message("feature", word, names));
}

}  // namespace perfhost
