// Usage: fuzzer TARGET FOLDER [LIBFUZZER'S ARGUMENTS]. Without a folder, it lists the targets.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "targets.hpp"

namespace {
const perfhost::fuzz::Target* target = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const auto all = perfhost::fuzz::targets();
  const std::string_view name = *count > 2 ? (*arguments)[1] : "";
  const auto found = std::ranges::find(all, name, &perfhost::fuzz::Target::name);
  if (found == all.end()) {
    for (const auto& each : all) std::cout << each.name << '\n';
    std::exit(*count == 1 ? 0 : 2);
  }
  target = &*found;
  (*arguments)[1] = (*arguments)[0];
  ++*arguments;
  --*count;
  if (const std::filesystem::path folder = (*arguments)[1]; is_directory(folder)) {
    int number = 0;
    for (const auto& seed : target->seeds()) {
      std::ofstream(folder / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->parse({reinterpret_cast<const char*>(data), size});
  return 0;
}
