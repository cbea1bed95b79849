// Symbol sources of a third party, which the environment switches on and steers.
#include <cstdlib>
#include <perfhost/symbol_source.hpp>

namespace {

// Two functions, of which the second has two lines.
void invent_names(const perfhost::MappedFile& /*file*/, const perfhost::SymbolList& list) {
  list.add_function(0x100, 0x100, "first");
  list.add_function(0x200, 0x100, "_ZN5shape4areaEv");
  list.add_line(0x200, 0x80, "/src/shape.cpp", 7);
  list.add_line(0x280, 0x80, "/src/shape.cpp", 9);
}

void fail(const perfhost::MappedFile& /*file*/, const perfhost::SymbolList& /*list*/) {
  throw perfhost::Error("the archive is closed");
}

struct Archive {
  static std::string find_file(const perfhost::MappedFile& /*file*/, std::uint32_t /*wanted*/) {
    return std::getenv("ARCHIVED_FILE");
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::symbol_source<invent_names>("invented", "Invents names",
                                                      "program,$INVENT_NAMES"),
                perfhost::symbol_source<fail>("failing", "Fails", "program,$FAIL_TO_NAME"),
                perfhost::symbol_source<Archive>("archived", "Offers one file",
                                                 "program,$ARCHIVED_FILE"))
