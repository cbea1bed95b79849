// The C++ side of importer.h. An importer is two functions:
//
//   bool recognise(std::string_view start);    // or a PERFHOST_CONTENT_*
//   void read(const perfhost::Import&);
#pragma once

#include <perfhost/importer.h>

#include <optional>
#include <perfhost/host.hpp>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace perfhost {

struct ImportedFunction {
  std::string_view name;
  std::string_view path = {};
  std::uint64_t line = 0;
};

struct ImportedSample {
  std::span<const std::uint32_t> locations;  // The innermost first.
  std::uint64_t value = 1;
  std::uint64_t count = 1;
  std::uint32_t event = 0;
  std::uint32_t thread = 0;
  std::uint64_t time = 0;
};

class Import {
 public:
  explicit Import(const perfhost_import* import) : import_(received(import)) {}

  Host host() const { return Host(import_.host); }
  std::string_view content() const { return view(import_.content); }

  std::uint32_t event(std::string_view name, std::string_view unit = {}) const {
    return add(import_.add_event, {0, borrow(name), borrow(unit)});
  }

  std::uint32_t thread(std::string_view name, std::int32_t pid = -1, std::int32_t tid = -1) const {
    return add(import_.add_thread, {0, pid, tid, borrow(name)});
  }

  std::uint32_t file(std::string_view path, std::string_view build_id = {},
                     std::uint32_t kind = 0) const {
    return add(import_.add_file, {0, kind, borrow(path), borrow(build_id)});
  }

  std::uint32_t location(const ImportedFunction& function, std::uint32_t file_id = 0) const {
    return location({&function, 1}, file_id, std::nullopt);
  }

  std::uint32_t location(std::span<const ImportedFunction> functions, std::uint32_t file_id,
                         std::optional<std::uint64_t> offset) const {
    std::vector<perfhost_imported_function> flat;
    flat.reserve(functions.size());
    for (const auto& [name, path, line] : functions)
      flat.push_back({borrow(name), borrow(path), line});
    return add(import_.add_location,
               {0, file_id, offset ? 1U : 0U, static_cast<std::uint32_t>(flat.size()),
                offset.value_or(0), flat.data()});
  }

  void sample(const ImportedSample& given) const {
    const perfhost_imported_sample flat{sizeof(flat),
                                        given.event,
                                        given.thread,
                                        static_cast<std::uint32_t>(given.locations.size()),
                                        given.locations.data(),
                                        given.value,
                                        given.count,
                                        given.time};
    check(import_.add_sample(import_.self, &flat));
  }

 private:
  template <typename Struct>
  std::uint32_t add(perfhost_status (*function)(void*, const Struct*, std::uint32_t*),
                    std::type_identity_t<Struct> item) const {
    item.size = sizeof(item);
    std::uint32_t id = 0;
    check(function(import_.self, &item, &id));
    return id;
  }

  perfhost_import import_;
};

template <auto Recognise, auto Read>
constexpr Provider<perfhost_importer> importer(std::string_view name, std::string_view summary) {
  auto table = sized<perfhost_importer>();
  table.recognise = [](perfhost_string start) {
    std::uint32_t verdict = PERFHOST_CONTENT_FOREIGN;
    guarded([&] {
      if constexpr (std::is_same_v<decltype(Recognise(view(start))), bool>) {
        if (Recognise(view(start))) verdict = PERFHOST_CONTENT_SIGNED;
      } else {
        verdict = Recognise(view(start));
      }
    });
    return verdict;
  };
  table.read = [](const perfhost_import* import) { return guarded([&] { Read(Import(import)); }); };
  return {PERFHOST_IMPORTER_1, name, summary, table};
}

}  // namespace perfhost
