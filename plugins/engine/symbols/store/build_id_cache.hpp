// The cache that perf keeps too. An entry is the folder FOLDER/PATH/ID, and the symbolic link
// FOLDER/.build-id/XX/REST finds it by its id alone.
#pragma once

#include <optional>
#include <perfhost/host.hpp>
#include <vector>

#include "engine/symbols/origin.hpp"
#include "engine/symbols/store/cache_source.hpp"

namespace perfhost::cache {

struct Entry {
  std::string id;  // In hexadecimal.
  std::string path;
};

enum class Method {
  link,     // Or else copy, unless the file is very large.
  copy,     // Unlike a link, a copy outlasts an overwrite of the file in place.
  replace,  // Copy, even if the cache has this build.
};

// Its functions throw std::runtime_error.
class BuildIdCache {
 public:
  explicit BuildIdCache(const std::filesystem::path& folder);

  // The one that the setting buildid.dir names. None if that is /dev/null, or there is no home.
  static std::optional<BuildIdCache> of(const Host& host);

  const std::filesystem::path& folder() const { return folder_; }
  std::vector<Entry> entries() const;  // By path.
  // Whether the code or the kernel symbols are there, and still of that build.
  bool has(std::string_view build_id) const;

  // A program's separate debug file comes along.
  Entry add(const Source& source, Method method, const symbols::HeldFiles* held = nullptr) const;
  Entry remove(std::string_view build_id) const;
  std::vector<Entry> purge(const std::string& path) const;
  std::vector<Entry> purge_all() const;

 private:
  std::filesystem::path link_of(const std::string& id) const;
  std::filesystem::path folder_of(const Entry& entry) const;
  std::optional<Entry> find(const std::string& id) const;
  Entry add_entry(const Source& source, Method method) const;
  void make_link(const Entry& entry) const;
  void store(const Source& source, const Entry& entry, Method method) const;
  void erase(const Entry& entry) const;
  void prune(std::filesystem::path path) const;

  std::filesystem::path folder_;
};

}  // namespace perfhost::cache
