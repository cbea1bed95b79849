// The code of a profiled program, and a JIT's tables, may hold any bytes.
#include <cstdlib>

#include "engine/unwind/code_rules.hpp"
#include "engine/unwind/eh_frame.hpp"
#include "support/eh_frame_bytes.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

// The input is tried as the code of each CPU, with its second half as data too.
bool read_machine_code(std::string_view input) {
  using namespace unwind;
  constexpr std::uint64_t start = 0x1000;
  input = input.substr(0, 256);
  const CodeImage image({{start, input, true}, {2 * start, input.substr(input.size() / 2)}},
                        start + input.size() / 2);
  bool has_rule = false;
  for (const auto* cpu :
       {&x86_64::architecture(), &x86::architecture(), &aarch64::architecture()}) {
    const MachineCode code{image, *cpu, *find_instruction_set(*cpu)};
    CodeRules rules(code);
    for (std::uint64_t address = start; address <= start + input.size(); address += 4) {
      for (const bool is_return : {false, true}) {
        const auto rule = rules.rule_at(address, is_return);
        if (!rule) continue;
        has_rule |= rule->is_inferred;
        if (rule->base_register >= most_registers) std::abort();
        for (const auto& each : rule->registers) {
          if (each.number >= most_registers) std::abort();
        }
      }
    }
  }
  return has_rule;
}

Seeds machine_code_seeds() {
  using namespace std::string_literals;
  return {
      // x86-64: a frame, a call, and a switch with a table at 0x2000.
      "\x55\x48\x89\xe5\x53\x50\xe8\xf5\xff\xff\xff\x83\xf8\x03\x77\x08\x90\xff\x24\xc5\0\x20\0\0"
      "\x58\x5b\x5d\xc3\x90\x90\x90\x90\x18\x10\0\0\0\0\0\0\x18\x10\0\0\0\0\0\0\x0b\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0"s,
      // x86-64: clone, and a signal's trampoline.
      "\xb8\x38\0\0\0\x0f\x05\x85\xc0\x74\x01\xc3\xff\xd2\x0f\x05\xb8\x0f\0\0\0\x0f\x05\xf4"s,
      // arm64: a frame and a call.
      "\xfd\x7b\xbe\xa9\xfd\x03\0\x91\xf3\x0b\0\xf9\xfd\xff\xff\x97\xf3\x0b\x40\xf9\xfd\x7b\xc2\xa8\xc0\x03\x5f\xd6"s};
}

bool read_eh_frame(std::string_view input) {
  return unwind::EhFrame(input, 0x1010, unwind::x86_64::architecture()).rule_at(0x1004).has_value();
}

Seeds eh_frame_seeds() { return {test::eh_frame_of_code_before(unwind::x86_64::architecture())}; }

}  // namespace perfhost::fuzz
