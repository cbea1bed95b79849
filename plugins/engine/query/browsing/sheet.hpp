#pragma once

#include <perfhost/table.hpp>

#include "engine/query/browsing/query.hpp"

namespace perfhost::grouping {
struct RowTable;
}

namespace perfhost::browsing {

class Grouped;

// The table of a scene as a tree: the levels of a hierarchy, and under the rows their call chains.
class Sheet {
 public:
  struct Node {
    std::uint64_t id = 0;  // From what it and its ancestors show, so it is the same in the next.
    std::uint32_t row = 0;
    std::uint32_t parent = no_id;
    std::vector<std::uint32_t> children;
    bool has_unread_chains = false;

    bool is_frame = false;
    bool continues_parent = false;  // It has all of its weight, and so nothing to fold.
    std::string text;
    std::string value;
    std::optional<double> percent;
    SymbolId symbol = SymbolId::none();

    bool can_open() const { return has_unread_chains || !children.empty(); }
  };

  explicit Sheet(const Scene& scene);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;
  ~Sheet();

  const Table& table() const { return table_; }
  std::string cell(std::uint32_t row, const Column& column) const;
  std::string keys() const;  // As for -s.

  const std::vector<std::uint32_t>& roots() const { return roots_; }
  const Node& node(std::uint32_t index) const { return nodes_[index]; }
  // Chains are worked out only for the rows that are opened.
  const std::vector<std::uint32_t>& children_of(std::uint32_t index);
  // Whether a report in text would show anything under it.
  bool is_above_threshold(std::uint32_t index) const;

  Subjects subjects_of(std::uint32_t index) const;

 private:
  void add_rows();
  void add_chains(std::uint32_t row);
  std::uint32_t add_node(Node node, std::string_view identity);
  double share_of(std::uint32_t row) const;

  std::unique_ptr<Grouped> grouped_;
  std::unique_ptr<grouping::RowTable> rows_;
  Table table_;
  std::deque<Node> nodes_;  // The rows come first.
  std::vector<std::uint32_t> roots_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> namesakes_;
};

// Nothing in a column of another type.
std::optional<double> percent_in(const Column& column, std::uint32_t row);

}  // namespace perfhost::browsing
