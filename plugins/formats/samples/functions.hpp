#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <perfhost/profile.hpp>

#include "samples/ids.hpp"

namespace perfhost::samples {

// A function as viewers know it, by its name and file. All of a file's nameless code is one.
struct Function {
  std::string name;  // For nameless code, the file's name in brackets.
  File file;
  bool in_kernel;
  bool inlined;
  bool unknown;
  std::uint32_t symbol;    // The first that stood for it,
  std::uint32_t location;  // and where.
};

// Gives the functions of a recording dense ids, in the order in which they are asked for.
class Functions {
 public:
  explicit Functions(const Profile& profile) : profile_(profile) {}

  std::uint32_t at(std::uint32_t location);

  const Function& operator[](std::uint32_t id) const { return all_[id]; }
  const std::vector<Function>& all() const { return all_; }

 private:
  std::uint32_t add(const Symbol& symbol, std::uint32_t location);

  Profile profile_;
  std::vector<Function> all_;
  Memo by_location_;
  Memo by_symbol_;
  boost::unordered_flat_map<std::pair<std::uint64_t, std::string_view>, std::uint32_t> by_name_;
};

}  // namespace perfhost::samples
