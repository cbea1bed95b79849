#include "stand_ins.hpp"

namespace perfhost::plugins {
namespace {

template <typename Struct>
perfhost_status give_id(void* /*self*/, const Struct* /*item*/, std::uint32_t* id) {
  *id = 0;
  return {};
}

}  // namespace

perfhost_import discarding_import(const Host& host, std::string_view content) {
  auto import = sized<perfhost_import>();
  import.content = borrow(content);
  import.host = host.get();
  import.add_event = give_id;
  import.add_thread = give_id;
  import.add_file = give_id;
  import.add_location = give_id;
  import.add_sample = [](void*, const perfhost_imported_sample*) { return perfhost_status{}; };
  return import;
}

perfhost_symbol_list discarding_symbol_list() {
  auto listed = sized<perfhost_symbol_list>();
  listed.add_function = [](void*, std::uint64_t, std::uint64_t, perfhost_string) {};
  listed.add_line = [](void*, std::uint64_t, std::uint64_t, perfhost_string, std::uint32_t) {};
  listed.read_process_file = [](void*, const char*, perfhost_string* content) {
    *content = borrow("");
    return perfhost_status{};
  };
  return listed;
}

}  // namespace perfhost::plugins
