#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/query/grouping/key_set.hpp"
#include "frontend/scripting/text.hpp"

namespace perfhost::script {

// The fields that are sort keys.
class KeyText {
 public:
  explicit KeyText(query::Recording& recording) : recording_(recording) {}

  void start_batch();  // Call before the rows of each.
  void add(Text& text, const std::string& name, const model::Batch& batch, std::uint32_t row);

 private:
  struct Column {
    Column(const grouping::KeyProvider& provider, query::Recording& recording)
        : keys({provider}, recording) {}

    grouping::KeySet keys;
    std::vector<std::uint64_t> values;  // Of the current batch.
    std::map<std::uint64_t, std::string> texts;
  };

  Column& column_named(const std::string& name);

  query::Recording& recording_;
  std::map<std::string, Column> columns_;
};

}  // namespace perfhost::script
