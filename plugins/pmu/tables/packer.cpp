#include "packer.hpp"

#include <boost/numeric/conversion/cast.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>

namespace perfhost::pmu_tables {
namespace {

std::uint32_t count_of(const auto& items) {
  return boost::numeric_cast<std::uint32_t>(items.size());
}

struct ByValue {
  bool operator()(const Entry& left, const Entry& right) const { return left < right; }
};

// Borrows from the models that it is given.
class Packer {
 public:
  void add(const Model& model) {
    tables_.models.push_back(
        {offset_of(model.mapping.pattern), count_of(tables_.members), count_of(model.entries)});
    for (const auto& entry : model.entries) tables_.members.push_back(index_of(entry));
  }

  PackedTables take() { return std::move(tables_); }

 private:
  std::uint32_t offset_of(std::string_view text) {
    const auto [known, is_new] = offsets_.try_emplace(text, count_of(tables_.text));
    if (is_new) tables_.text.append(text).push_back('\0');
    return known->second;
  }

  std::uint32_t index_of(const Entry& entry) {
    const auto [known, is_new] = indexes_.try_emplace(entry, count_of(tables_.entries));
    if (is_new) {
      tables_.entries.push_back(
          {entry.is_metric, entry.flags, offset_of(entry.name), offset_of(entry.pmu),
           offset_of(entry.definition), offset_of(entry.category), offset_of(entry.summary),
           offset_of(entry.description), offset_of(entry.unit), offset_of(entry.device),
           offset_of(entry.identifier), entry.scale});
    }
    return known->second;
  }

  PackedTables tables_{.text = std::string(1, '\0')};
  boost::unordered_flat_map<std::string_view, std::uint32_t> offsets_{{"", 0}};
  std::map<std::reference_wrapper<const Entry>, std::uint32_t, ByValue> indexes_;
};

}  // namespace

PackedTables pack(std::span<const Model> models) {
  Packer packer;
  for (const auto& model : models) packer.add(model);
  return packer.take();
}

}  // namespace perfhost::pmu_tables
