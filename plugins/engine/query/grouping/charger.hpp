#pragma once

#include "engine/query/grouping/paths.hpp"
#include "engine/query/grouping/shown_stacks.hpp"

namespace perfhost::grouping {

struct Row {
  std::uint32_t event = 0;
  TupleId context = 0;
  TupleId place = 0;
  std::uint32_t longest_chain = 0;  // Puts a caller before a callee of equal weight.
  Weight self;
  Weight total;     // With what its callees cost, if children are on.
  Weight rejected;  // What it would also have without the filters.
};

// Finds rows by what they are of.
class RowIndex {
 public:
  std::uint32_t find_or_add(std::vector<Row>& rows, std::uint32_t event, TupleId context,
                            TupleId place) {
    const auto is_it = [&](std::uint32_t id) {
      return rows[id].place == place && rows[id].context == context && rows[id].event == event;
    };
    // Rows come by event and context, so the last of a place is mostly the one.
    auto& last = last_by_place_[place];
    const bool has_place = last < rows.size() && rows[last].place == place;
    if (has_place && is_it(last)) return last;
    std::uint32_t id = has_place ? others_.find(digest_of(event, context, place), is_it) : no_id;
    if (has_place) keep_findable(rows[last], last);
    if (id == no_id) {
      id = static_cast<std::uint32_t>(rows.size());
      rows.push_back({event, context, place});
    }
    return last = id;
  }

  // Call this when the rows are emptied.
  void restart() { others_ = {}; }

 private:
  static std::uint64_t digest_of(std::uint32_t event, TupleId context, TupleId place) {
    return digest_with(digest_with(0, pack(event, context)), place);
  }
  void keep_findable(const Row& row, std::uint32_t id) {
    const std::uint64_t digest = digest_of(row.event, row.context, row.place);
    if (others_.find(digest, [id](std::uint32_t other) { return other == id; }) == no_id)
      others_.add(digest, id);
  }

  ById<std::uint32_t> last_by_place_{no_id};
  IdIndex others_;
};

// The chains of a row are a list, from the last.
struct ChainLink {
  Chains chains;
  std::uint32_t earlier;
};

// Charges some consecutive paths to rows of its own, for one thread.
class Charger {
 public:
  struct Settings {
    bool children;
    bool callers_first;
    bool by_mode;
    Paths* paths;  // Null if there are to be no chains. It fills in their frames.
  };
  struct ModePeriod {
    std::uint32_t row;
    bool is_rejected;
    std::uint32_t mode;
    std::uint64_t period;
  };

  Charger(const ShownStacks& shown, const Settings& settings)
      : shown_(shown), settings_(settings) {}

  // Their locations are places and their stacks are nodes of the tree. It forgets the last ones.
  void charge(std::span<const StackSum> entries, std::uint32_t first_path);

  const std::vector<Row>& rows() const { return rows_; }
  std::uint32_t last_link(std::size_t row) const { return states_[row].last_link; }
  const std::vector<ChainLink>& links() const { return links_; }
  // The samples that count in any row, each with their event.
  const std::vector<std::pair<std::uint32_t, Weight>>& charged() const { return charged_; }
  const std::vector<ModePeriod>& modes() const { return modes_; }

 private:
  struct RowState {
    std::uint32_t last_path = no_id;
    std::uint32_t last_frame = CallTree::root;
    std::uint32_t last_link = no_id;
  };

  void charge_path(const StackSum& entry, std::uint32_t path);
  std::uint32_t row_for(std::uint32_t event, TupleId context, TupleId place);
  void charge_row(std::uint32_t row, std::uint32_t path, const Weight& weight, std::uint32_t depth);

  const ShownStacks& shown_;
  Settings settings_;
  std::vector<Row> rows_;
  std::vector<RowState> states_;
  RowIndex index_;
  std::vector<ChainLink> links_;
  std::vector<std::pair<std::uint32_t, Weight>> charged_;
  std::vector<ModePeriod> modes_;
  std::vector<std::uint32_t> frames_;  // Of the current path.
};

}  // namespace perfhost::grouping
