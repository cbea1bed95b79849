#include "engine/dump/value_text.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <array>
#include <initializer_list>

namespace perfhost::dump {
namespace {

// The names of an architecture's registers, in the order of the kernel's asm/perf_regs.h.
struct RegisterList {
  std::vector<std::string> names;

  RegisterList& add(std::initializer_list<const char*> more) {
    names.insert(names.end(), more.begin(), more.end());
    return *this;
  }

  RegisterList& add(std::string_view prefix, int first, int last, std::size_t words_each = 1) {
    for (int number = first; number <= last; ++number) {
      names.insert(names.end(), words_each, fmt::format("{}{}", prefix, number));
    }
    return *this;
  }

  RegisterList& skip_to(std::size_t bit) {
    names.resize(bit, "unknown");
    return *this;
  }
};

RegisterList registers_of(std::string_view architecture) {
  RegisterList list;
  if (architecture.starts_with("x86") || architecture.ends_with("86")) {
    list.add({"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS"});
    list.add({"CS", "SS", "DS", "ES", "FS", "GS"}).add("R", 8, 15).skip_to(32).add("XMM", 0, 15, 2);
  } else if (architecture.starts_with("aarch64") || architecture == "arm64") {
    list.add("x", 0, 29).add({"lr", "sp", "pc"}).skip_to(46).add({"vg"});
  } else if (architecture.starts_with("arm")) {
    list.add("r", 0, 10).add({"fp", "ip", "sp", "lr", "pc"});
  } else if (architecture.starts_with("ppc") || architecture.starts_with("powerpc")) {
    list.add("r", 0, 31).add({"nip", "msr", "orig_r3", "ctr", "link", "xer", "ccr", "softe"});
    list.add({"trap", "dar", "dsisr", "sier", "mmcra"}).add("mmcr", 0, 3).add("sier", 2, 3);
    list.add("pmc", 1, 6).add({"sdar", "siar"});
  } else if (architecture.starts_with("riscv")) {
    list.add({"pc", "ra", "sp", "gp", "tp"}).add("t", 0, 2).add("s", 0, 1).add("a", 0, 7);
    list.add("s", 2, 11).add("t", 3, 6);
  } else if (architecture.starts_with("s390")) {
    list.add("R", 0, 15).add("FP", 0, 15).add({"MASK", "PC"});
  }
  return list.skip_to(64);
}

}  // namespace

std::string hexadecimal(std::uint64_t number) {
  return number == 0 ? "0" : fmt::format("{:#x}", number);
}

std::string ranges_text(const std::vector<int>& numbers) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{}", first != 0 ? "," : "", numbers[first]);
    if (last != first) text += fmt::format("-{}", numbers[last]);
  }
  return text;
}

std::string size_text(std::uint64_t size) {
  if (size == 0) return "N/A";
  std::string_view units = "BKMG";
  for (; size >= 1024 && units.size() > 1; size /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", size, units.front());
}

std::string_view branch_type_name(std::uint64_t flags) {
  static constexpr std::array<std::string_view, PERF_BR_EXTEND_ABI> types = {
      "",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",  "SYSCALL",
      "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX"};
  static constexpr std::array<std::string_view, 16> later_types = {
      "FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5"};
  const std::size_t type = flags >> 20 & 15;
  return type < types.size() ? types[type] : later_types[flags >> 26 & 15];
}

std::vector<std::string> register_names(std::string_view architecture, std::uint64_t mask) {
  auto all = registers_of(architecture).names;
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < all.size(); ++bit) {
    if ((mask >> bit & 1) != 0) names.push_back(std::move(all[bit]));
  }
  return names;
}

bool is_printable(char byte) { return byte >= ' ' && byte <= '~'; }

std::string bytes_and_letters(std::string_view bytes, std::size_t width) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string line(4 * width + 2, ' ');
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    line[3 * index + 1] = digits[byte >> 4];
    line[3 * index + 2] = digits[byte & 15];
    line[3 * width + 2 + index] = is_printable(bytes[index]) ? bytes[index] : '.';
  }
  return line;
}

}  // namespace perfhost::dump
