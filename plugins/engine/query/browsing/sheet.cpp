#include "engine/query/browsing/sheet.hpp"

#include "engine/query/browsing/grouped.hpp"
#include "engine/query/grouping/chain_table.hpp"
#include "support/cell_text.hpp"

namespace perfhost::browsing {

using grouping::ChainStyle;

Sheet::Sheet(const Scene& scene)
    : grouped_(std::make_unique<Grouped>(scene, scene.layout())),
      rows_(std::make_unique<grouping::RowTable>(grouped_->make_table(false))),
      table_(rows_->table.build()) {
  add_rows();
}

Sheet::~Sheet() = default;

std::string Sheet::cell(std::uint32_t row, const Column& column) const {
  std::string buffer;
  return std::string(text::cell_text(column, row, buffer));
}

std::string Sheet::keys() const {
  std::string list;
  for (const auto& key : grouped_->layout().keys) list.append(key.name).append(",");
  if (!list.empty()) list.pop_back();
  return list;
}

std::uint32_t Sheet::add_node(Node node, std::string_view identity) {
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  node.id = std::hash<std::string_view>()(identity);
  if (node.parent != no_id) node.id += nodes_[node.parent].id * golden_ratio;
  node.id += namesakes_[node.id]++;
  (node.parent != no_id ? nodes_[node.parent].children : roots_).push_back(index);
  nodes_.push_back(std::move(node));
  return index;
}

void Sheet::add_rows() {
  const auto& layout = grouped_->layout();
  std::vector<const Column*> key_columns;
  for (const auto& column : table_.columns()) {
    if (std::ranges::count(layout.keys, column.name(), &grouping::KeyProvider::name) != 0)
      key_columns.push_back(&column);
  }
  for (std::uint32_t row = 0; row < table_.row_count(); ++row) {
    std::string identity;
    for (const auto* column : key_columns) identity.append(cell(row, *column)).append("\n");
    const std::uint32_t summed = rows_->origins[row].chain_row;
    add_node(
        {.row = row,
         .parent = table_.parent(row),
         .has_unread_chains = summed != no_id && grouped_->rows().all()[summed].longest_chain != 0},
        identity);
  }
}

double Sheet::share_of(std::uint32_t row) const {
  const auto& summed = grouped_->rows().all()[rows_->origins[row].chain_row];
  return grouping::percent_of(summed.total.period, rows_->whole.period);
}

bool Sheet::is_above_threshold(std::uint32_t index) const {
  return nodes_[index].is_frame || rows_->origins[index].chain_row == no_id ||
         share_of(index) >= grouped_->scene().query.style.chains.threshold;
}

const std::vector<std::uint32_t>& Sheet::children_of(std::uint32_t index) {
  if (std::exchange(nodes_[index].has_unread_chains, false)) add_chains(index);
  return nodes_[index].children;
}

void Sheet::add_chains(std::uint32_t row) {
  auto style = grouped_->scene().query.style.chains;
  // Whoever opens a small row wants to see into it, which the threshold alone would not let them.
  if (style.shape != ChainStyle::Shape::fractal)
    style.threshold = std::min(style.threshold, share_of(row) / 10);
  TableBuilder owner;
  grouping::ChainTable chains(owner, grouped_->rows(), style, rows_->whole.period);
  chains.add_rows(std::array{rows_->origins[row].chain_row},
                  grouped_->recording().source().executor());
  const auto frames = owner.chains->build();
  const auto& values = frames.columns()[1];

  std::vector<std::uint32_t> heads;  // By frame: the node that starts its straight run.
  for (std::uint32_t frame = 0; frame < frames.row_count(); ++frame) {
    const auto name = frames.columns()[0].text(frame);
    const std::uint32_t above = frames.parent(frame) != no_id ? heads[frames.parent(frame)] : row;
    Node node{.row = row,
              .parent = above,
              .is_frame = true,
              .continues_parent = frames.continues_parent(frame),
              .text = std::string(name),
              .value = cell(frame, values)};
    if (node.continues_parent && style.shape == ChainStyle::Shape::folded) {
      nodes_[above].text.append(";").append(name);
      heads.push_back(above);
      continue;
    }
    node.percent = percent_in(values, frame);
    if (chains.name_of(frame) != no_id)
      node.symbol = grouped_->rows().frame_names().symbol_of(chains.name_of(frame));
    const std::uint32_t added = add_node(std::move(node), name);
    heads.push_back(nodes_[added].continues_parent ? above : added);
  }
}

Subjects Sheet::subjects_of(std::uint32_t index) const {
  const auto& chosen = nodes_[index];
  auto subjects =
      grouped_->subjects_of(rows_->origins[chosen.row].values, table_.depth(chosen.row));
  if (chosen.symbol != no_id) subjects.set_function(grouped_->recording(), chosen.symbol);
  return subjects;
}

std::optional<double> percent_in(const Column& column, std::uint32_t row) {
  return column.visit(row, []<typename Value>(Value value) -> std::optional<double> {
    if constexpr (std::is_same_v<Value, Percent>) return value.value;
    return std::nullopt;
  });
}

}  // namespace perfhost::browsing
