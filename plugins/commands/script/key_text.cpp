#include "key_text.hpp"

#include <fmt/format.h>

#include "support/printable.hpp"

namespace perfhost::script {

void KeyText::start_batch() {
  for (auto& [name, column] : columns_) column.values.clear();
}

KeyText::Column& KeyText::column_named(const std::string& name) {
  if (const auto known = columns_.find(name); known != columns_.end()) return known->second;
  const grouping::KeyProvider provider(
      recording_.host().load<perfhost_sort_key>(PERFHOST_SORT_KEY_1, name));
  if (provider.table.depends_on == PERFHOST_DEPENDS_ON_BRANCH)
    throw UsageError("the key '" + name +
                     "' is of branches, not of samples: see the field brstack");
  return columns_.try_emplace(name, provider, recording_).first->second;
}

void KeyText::add(Text& text, const std::string& name, const model::Batch& batch,
                  std::uint32_t row) {
  auto& [keys, values, texts] = column_named(name);
  if (values.empty()) values = keys.values_of(0, batch);
  const std::uint64_t value = values[row];
  const auto [entry, is_new] = texts.try_emplace(value);
  if (is_new) {
    const auto [plain, label] = keys[0].describe(value);
    const std::uint32_t type = keys[0].column_type();
    entry->second = printable(!label.empty()                 ? label
                              : type == PERFHOST_COLUMN_TEXT ? plain
                              : type == PERFHOST_COLUMN_SIGNED
                                  ? fmt::to_string(static_cast<std::int64_t>(value))
                                  : fmt::to_string(value)) +
                    " ";
  }
  text.add(entry->second);
}

}  // namespace perfhost::script
