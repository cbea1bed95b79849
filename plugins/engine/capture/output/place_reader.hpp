#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/model/catalog.hpp"
#include "engine/symbols/demangle.hpp"
#include "engine/symbols/elf/locator.hpp"
#include "engine/symbols/store/embedded_symbols.hpp"
#include "engine/symbols/store/section_writer.hpp"
#include "engine/unwind/binary_rules.hpp"

namespace perfhost::capture {

// Finds all that is to be embedded of some addresses of one file.
class PlaceReader {
 public:
  // With an architecture, that includes their unwinding rules.
  PlaceReader(const model::File& file, symbols::Demangler& demangler,
              const unwind::Architecture* architecture);

  // The places point into this object. `callers` are those that a stack has above another frame.
  std::vector<embedded::Place> places_at(const std::set<std::uint64_t>& addresses,
                                         const std::set<std::uint64_t>& callers = {});

 private:
  embedded::Place read(std::uint64_t address, bool is_caller);

  const model::File& file_;
  symbols::Demangler& demangler_;
  std::optional<unwind::BinaryRules> rules_;
  std::set<std::string> encoded_rules_;
  std::map<const symbols::RawSymbol*, const char*> names_;
};

// Makes the section of embedded symbols for places that are known without reading a recording.
class PlaceCollector {
 public:
  PlaceCollector(const Host& host, symbols::Origin origin)
      : origin_(std::move(origin)), demangler_(host) {}

  void add(const symbols::RecordedFile& recorded, const std::set<std::uint64_t>& offsets);
  std::string finish() const { return writer_.finish(); }

 private:
  symbols::Origin origin_;
  symbols::Demangler demangler_;
  embedded::SectionWriter writer_;
};

}  // namespace perfhost::capture
