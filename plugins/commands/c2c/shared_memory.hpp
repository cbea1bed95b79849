#pragma once

#include <map>

#include "accesses.hpp"

namespace perfhost::c2c {

// Recognizes a cache line that was met in another process, or at another address.
class SharedMemory {
 public:
  SharedMemory(const Accesses& accesses, const Profile& profile, std::uint64_t line_size);

  // Each takes the accesses to one line at one address of one process.
  std::optional<std::size_t> find(std::span<const Access> run) const;
  void remember(std::span<const Access> run, std::size_t line);

 private:
  // Physical memory alone would not do, since the kernel hands a freed page to someone else.
  struct Identity {
    std::uint32_t file;
    std::uint64_t line_in_file;
    std::uint64_t physical_line;
    std::uint64_t virtual_line;

    auto operator<=>(const Identity&) const = default;
  };

  std::set<Identity> identities_of(std::span<const Access> run) const;
  bool may_be_shared(const Location& data) const;

  Profile profile_;
  std::uint64_t line_size_;
  std::set<std::uint32_t> files_of_code_;
  std::map<Identity, std::size_t> lines_;
};

}  // namespace perfhost::c2c
