#include "stand_ins.hpp"

#include <array>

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

perfhost_code_file code_file_of(std::string_view& image) {
  auto file = sized<perfhost_code_file>();
  file.path = "/program";
  file.self = &image;
  file.image = [](void* self) { return borrow(*static_cast<std::string_view*>(self)); };
  file.find_symbol = [](void*, const char*, std::uint64_t* offset, std::uint64_t* length) {
    *offset = *length = 4096;
    return 1;
  };
  file.read = [](void*, std::uint64_t, void*, std::size_t) { return std::size_t{0}; };
  file.find_export = [](void*, const char*, std::uint64_t*, std::uint64_t*) { return 0; };
  file.read_image = [](void*, std::uint64_t, void*, std::size_t) { return 0; };
  file.note = [](void*, perfhost_string) {};
  return file;
}

perfhost_unwind_frame blank_frame(const perfhost_code_place& place) {
  auto frame = sized<perfhost_unwind_frame>();
  frame.place = &place;
  frame.get_register = [](void*, std::uint32_t, std::uint64_t*) { return 0; };
  frame.set_register = [](void*, std::uint32_t, std::uint64_t) {};
  frame.read_word = [](void*, std::uint64_t, std::uint64_t*) { return 0; };
  frame.read_process = [](void*, std::uint64_t, void*, std::size_t) { return 0; };
  frame.add_frame = [](void*, perfhost_string, perfhost_string, std::uint32_t) {};
  frame.step_by_table = [](void*, perfhost_string, std::uint64_t) {
    return std::uint32_t{PERFHOST_STEP_AS_USUAL};
  };
  static std::array<std::uint64_t, PERFHOST_SCRATCH_WORDS> scratch{};
  frame.scratch = scratch.data();
  frame.fold = [](void*) {};
  return frame;
}

}  // namespace perfhost::plugins
