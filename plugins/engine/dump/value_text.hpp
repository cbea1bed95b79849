// Values of records and samples, written as perf does.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::dump {

// With "0x" in front, unless it is zero.
std::string hexadecimal(std::uint64_t number);

// Such as "0-3,8".
std::string ranges_text(const std::vector<int>& numbers);

// Such as "4K", or "N/A" for zero.
std::string size_text(std::uint64_t size);

// Such as "COND", for the flags of a branch. Empty if the CPU did not say.
std::string_view branch_type_name(std::uint64_t flags);

// The registers of a mask in order, for an architecture as `uname -m` names it.
std::vector<std::string> register_names(std::string_view architecture, std::uint64_t mask);

// A line of a hex dump: " 41 00", filled to `width` bytes, and then "  A.".
std::string bytes_and_letters(std::string_view bytes, std::size_t width);

bool is_printable(char byte);

}  // namespace perfhost::dump
