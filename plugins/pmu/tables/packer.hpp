#pragma once

#include <packed_tables.h>

#include <span>

#include "model.hpp"

namespace perfhost::pmu_tables {

// Owns what a perfhost_packed_tables points to.
struct PackedTables {
  std::string text;
  std::vector<perfhost_packed_entry> entries;
  std::vector<std::uint32_t> members;
  std::vector<perfhost_packed_model> models;

  perfhost_packed_tables view() const {
    return {text.data(), entries.data(), members.data(), models.data(),
            static_cast<std::uint32_t>(models.size())};
  }
};

// Each distinct string and entry is stored once.
PackedTables pack(std::span<const Model> models);

}  // namespace perfhost::pmu_tables
