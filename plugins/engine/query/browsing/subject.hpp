#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/base/ids.hpp"

namespace perfhost::model {
struct File;
}

namespace perfhost::query {
class Recording;
}

namespace perfhost::browsing {

// Something to zoom to or annotate. It holds no id, since `top` gives those out anew at times.
struct Subject {
  enum class Kind : std::uint8_t { thread_name, thread, file, function };

  Kind kind = Kind::function;
  std::string name;
  std::string path;          // Of the file, or the function's.
  std::uint64_t number = 0;  // The thread's id, or where the function starts.

  static Subject of_thread(query::Recording& recording, ThreadId thread, bool by_name);
  static Subject of_file(query::Recording& recording, FileId file);
  static Subject of_function(query::Recording& recording, SymbolId symbol);

  // The number of the function that starts there.
  static std::uint64_t number_of(const model::File& file, std::uint64_t start);

  bool is_function(query::Recording& recording, SymbolId symbol) const;
  bool is_on_threads() const { return kind <= Kind::thread; }
  std::string describe() const;  // Such as "file libc.so.6".
};

// What a line is about, as far as it says.
struct Subjects {
  std::optional<Subject> thread;
  std::optional<Subject> file;
  std::optional<Subject> function;

  void set_function(query::Recording& recording, SymbolId symbol);  // With its file.
};

}  // namespace perfhost::browsing
