#include "source_policy.hpp"

#include <algorithm>
#include <cctype>

#include "support/private_sources.hpp"

namespace perfhost::html {
namespace {

namespace fs = std::filesystem;

// Of what compilers and runtimes give lines for. Data and settings have other endings.
constexpr std::string_view source_endings =
    " .c .h .i .cc .cpp .cxx .c++ .cp .hh .hpp .hxx .h++ .ii .inc .inl .ipp .tcc .tpp .txx .def"
    " .cppm .ixx .cu .cuh .hip .cl .ispc .m .mm .s .asm .y .yy .ypp .l .ll .lpp .rl .re .gperf"
    " .rs .go .zig .d .nim .odin .v .cr .swift .vala .f .for .f77 .f90 .f95 .f03 .f08 .adb .ads"
    " .pas .pp .cob .cbl .ml .mli .mll .mly .hs .lhs .cmm .jl .pyx .pxd .pxi .xs .java .kt .scala"
    " .clj .cs .fs .dart .js .mjs .cjs .ts .erl .ex .lua .mojo .py .pyw .jsx .mts .cts .tsx"
    " .groovy .kts .rb .php ";

// The headers of the C++ library have no ending.
bool is_named_as_source(const fs::path& path) {
  auto ending = path.extension().string();
  if (ending.empty()) {
    return path.native().find("/include/") != std::string::npos &&
           path.native().find("/c++/") != std::string::npos;
  }
  for (char& letter : ending)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return source_endings.find(' ' + ending + ' ') != std::string_view::npos;
}

}  // namespace

Secrecy secrecy_of(const fs::path& path) {
  std::error_code missing;
  const auto real = fs::canonical(path, missing);
  if (!is_named_as_source(missing ? path : real)) return Secrecy::not_source;
  return missing || !is_private_source(real) ? Secrecy::source : Secrecy::private_source;
}

}  // namespace perfhost::html
