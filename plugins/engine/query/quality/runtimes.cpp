#include "engine/query/quality/runtimes.hpp"

#include <fmt/format.h>
#include <perfhost/unwinder.h>

#include <algorithm>
#include <array>
#include <perfhost/options.hpp>

#include "support/commands.hpp"

namespace perfhost::query {
namespace {

constexpr auto runtimes = std::to_array<Runtime>({
    {"OpenJ9", "libj9jit,libj9vm", "run java with -Xjit:perfTool"},  // It has a libjvm too.
    {.name = "Java",
     .files = "java,libjvm",
     .own_way = "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or give one "
                "that keeps running `jcmd PID Compiler.perfmap`",
     .unwinder = "java",
     .for_frame_pointers = "run java with -XX:+PreserveFramePointer"},
    {".NET", "dotnet,libcoreclr", "run it with DOTNET_PerfMapEnabled=1 in its environment"},
    {"Mono", "mono,mono-sgen,libmonosgen", "run mono with --jitmap"},
    {"Node", "node,nodejs,libnode", "run node with --perf-prof", "node"},
    {"Deno", "deno", "run deno with --v8-flags=--perf-prof"},
    {"Bun", "bun", "run bun with BUN_JSC_useJITDump=1 in its environment"},
    {"Dart", "dart,dartvm", "run dart with --generate-perf-events-symbols"},
    {"Erlang", "erl,beam.smp", "run erl with +JPperf true, from OTP 24 on"},
    {"Julia", "julia,libjulia", "run julia with ENABLE_JITPROFILING=1 in its environment"},
    {"Wasmtime", "wasmtime,libwasmtime", "run wasmtime with --profile=perfmap"},
    {"PostgreSQL", "llvmjit", "set jit_profiling_support = on in postgresql.conf"},
    {.name = "LuaJIT",
     .files = "luajit,libluajit",
     .own_way = "build LuaJIT with -DLUAJIT_USE_PERFTOOLS, which names the code that it compiles",
     .interprets = true},
    {.name = "Lua", .files = "lua,liblua", .interprets = true},
    {.name = "PHP",
     .files = "php,php-cgi,php-fpm,libphp",
     .own_way = "run php with its JIT on and -d opcache.jit_debug=16, from 8.0 on",
     .interprets = true},
    {.name = "Ruby",
     .files = "ruby,libruby",
     .own_way = "run ruby with --yjit-perf, from 3.3 on",
     .interprets = true},
    {.name = "Perl", .files = "perl,libperl", .interprets = true},
    {"Python", "python,libpython", "run python with -X perf, from 3.12 on", "python", true},
});

// As "3.13t", "-5.1.so.2" and ".so" are, but not "-config".
bool is_version_or_ending(std::string_view rest) {
  if (rest.empty() || rest.starts_with(".so") || rest.starts_with(" (deleted)")) return true;
  if (rest.starts_with('-')) rest.remove_prefix(1);
  return rest.find_first_of("0123456789") == 0;
}

}  // namespace

bool Runtime::has_file(std::string_view file_name) const {
  return std::ranges::any_of(split_list(files), [&](const std::string& stem) {
    return file_name.starts_with(stem) && is_version_or_ending(file_name.substr(stem.size()));
  });
}

bool Runtime::has_unwinder(const Host& host) const {
  return !unwinder.empty() && has_provider(host, PERFHOST_UNWINDER_1, unwinder);
}

std::span<const Runtime> known_runtimes() { return runtimes; }

const Runtime* runtime_among(std::span<const std::string_view> file_names) {
  for (const auto& runtime : runtimes) {
    if (std::ranges::any_of(file_names, [&](auto name) { return runtime.has_file(name); }))
      return &runtime;
  }
  return nullptr;
}

std::string fix_for_runtime(const Runtime& runtime, const Host& host, bool was_unwound_live) {
  if (was_unwound_live || !runtime.has_unwinder(host)) return std::string(runtime.own_way);
  return fmt::format("use `perfhost profile`, or record with --call-graph auto; or else {}",
                     runtime.own_way);
}

}  // namespace perfhost::query
