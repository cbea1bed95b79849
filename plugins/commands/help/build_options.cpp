#include "build_options.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost {
namespace {

// A feature is on if the provider that has it is installed, whichever library that uses.
struct Feature {
  std::string_view name;
  std::string_view macro;
  std::string_view provider;
};

constexpr auto features = std::to_array<Feature>({
    {"dwarf", "DWARF", "report"},
    {"dwarf_getlocations", "DWARF_GETLOCATIONS", "probe"},
    {"syscall_table", "SYSCALL_TABLE", "trace"},
    {"libbfd", "LIBBFD"},
    {"debuginfod", "DEBUGINFOD", "report"},
    {"libelf", "LIBELF", "report"},
    {"libperl", "LIBPERL", "script-perl"},
    {"libpython", "LIBPYTHON", "script-python"},
    {"libslang", "SLANG", "browse"},
    {"libunwind", "LIBUNWIND"},
    {"libdw-dwarf-unwind", "DWARF", "report"},
    {"zlib", "ZLIB", "report"},
    {"lzma", "LZMA", "report"},
    {"get_cpuid", "AUXTRACE", "intel-pt"},
    {"bpf", "LIBBPF"},
    {"aio", "AIO", "record"},
    {"zstd", "ZSTD", "record"},
    {"libpfm4", "LIBPFM", "libpfm4"},
    {"libtraceevent", "LIBTRACEEVENT", "script"},
});

}  // namespace

std::string describe_build_options(const Host& host) {
  const auto providers = host.providers();
  std::string lines;
  for (const auto& feature : features) {
    const bool is_on = std::ranges::any_of(providers, [&](const perfhost_provider& each) {
      return each.problem == nullptr && each.name == feature.provider;
    });
    const bool is_plain = feature.name == "libpfm4" || feature.name == "libtraceevent";
    lines += fmt::format("{:>22}: [ {:3} ]  # HAVE_{}{}\n", feature.name, is_on ? "on" : "OFF",
                         feature.macro, is_plain ? "" : "_SUPPORT");
  }
  return lines;
}

}  // namespace perfhost
