#include "summary.hpp"

#include <fmt/format.h>

#include <array>

#include "support/row_table.hpp"
#include "tables.hpp"

namespace perfhost::kmem {
namespace {

struct PageFigure {
  const char* name;
  const char* label;
  PageSums sums;
};

std::array<PageFigure, 6> figures_of(const Pages& pages) {
  const auto totals = pages.totals();
  return {{{"requested", "Total allocation requests", totals.requested},
           {"freed", "Total free requests", totals.freed},
           {"allocated and freed", "Total alloc+freed requests", totals.allocated_and_freed},
           {"only allocated", "Total alloc-only requests", totals.only_allocated},
           {"only freed", "Total free-only requests", totals.only_freed},
           {"failed", "Total allocation failures", totals.failed}}};
}

std::string orders_text(const Pages& pages, bool only_live) {
  constexpr std::int32_t types = 5;
  std::map<std::uint32_t, std::array<std::uint64_t, types>> hits;
  for (const auto& [kind, sums] : pages.rows(true, only_live)) {
    const auto type =
        std::min<std::uint32_t>(static_cast<std::uint32_t>(kind.migration_type), types - 1);
    hits[kind.order].at(type) += sums.hits;
  }
  std::string text = "Order";
  for (std::int32_t type = 0; type < types; ++type)
    text += fmt::format("{:>14}", migration_type_name(type));
  text += fmt::format("\n-----{0}{0}{0}{0}{0}\n", "  ------------");
  for (const auto& [order, by_type] : hits) {
    text += fmt::format("{:5}", order);
    for (const std::uint64_t count : by_type)
      text += fmt::format("{:>14}", count != 0 ? fmt::to_string(count) : ".");
    text += '\n';
  }
  return text;
}

}  // namespace

std::string slab_summary_text(const Slab& slab) {
  const auto& sums = slab.totals();
  const std::uint64_t wasted = sums.allocated - std::min(sums.requested, sums.allocated);
  return fmt::format(
      "SUMMARY (SLAB allocator)\n{:=<24}\nTotal bytes requested: {}\nTotal bytes allocated: {}\n"
      "Total bytes freed:     {}\nNet total bytes allocated: {}\n"
      "Total bytes wasted on internal fragmentation: {}\nInternal fragmentation: {:f}%\n"
      "Cross CPU allocations: {}/{}\nFailed allocations: {}\n\n",
      "", sums.requested, sums.allocated, sums.allocated - sums.live, sums.live, wasted,
      share_of(wasted, sums.allocated).value, slab.of_other_nodes(), sums.hits, slab.failures());
}

TableBuilder slab_summary_table(const Slab& slab) {
  RowTable<SlabSums> table("slab totals", {&slab.totals(), 1});
  table.column("allocated_bytes", "Allocated", &SlabSums::allocated);
  table.column("requested_bytes", "Requested", &SlabSums::requested);
  table.column("live_bytes", "Live", &SlabSums::live);
  table.column("hits", "Hits", &SlabSums::hits);
  table.column("pingpong", "Ping-pong", &SlabSums::pingpongs);
  table.column("other_node", "Other node", [&](const SlabSums&) { return slab.of_other_nodes(); });
  table.column("failures", "Failures", [&](const SlabSums&) { return slab.failures(); });
  return table;
}

std::string page_summary_text(const Pages& pages, std::uint64_t page_size, bool only_live) {
  auto text = fmt::format("SUMMARY (page allocator)\n{:=<24}\n", "");
  for (const auto& [name, label, sums] : figures_of(pages))
    text += fmt::format("{:30}: {:16}   [ {:16} KB ]\n", label, sums.hits,
                        sums.pages * page_size / 1024);
  return text + "\n" + orders_text(pages, only_live);
}

TableBuilder page_summary_table(const Pages& pages, std::uint64_t page_size) {
  const auto figures = figures_of(pages);
  RowTable<PageFigure> table("page totals", figures);
  table.column("kind", "Kind", &PageFigure::name);
  table.column("hits", "Hits", [](const PageFigure& figure) { return figure.sums.hits; });
  table.column("bytes", "Bytes",
               [&](const PageFigure& figure) { return figure.sums.pages * page_size; });
  return table;
}

}  // namespace perfhost::kmem
