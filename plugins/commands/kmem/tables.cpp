#include "tables.hpp"

#include <fmt/format.h>

#include <array>
#include <perfhost/suggest.hpp>
#include <ranges>

#include "support/row_table.hpp"

namespace perfhost::kmem {
namespace {

// The greatest value comes first.
template <typename Row>
using Keys = std::map<std::string, std::function<long double(const Row&)>>;

Percent waste_of(const SlabRow& row) {
  return share_of(row.sums.allocated - std::min(row.sums.requested, row.sums.allocated),
                  row.sums.allocated);
}

// Returns the caption.
template <typename Row>
std::string arrange(std::vector<Row>& rows, const Listing& listing, const Keys<Row>& known,
                    std::initializer_list<std::string> last_keys, std::string_view title) {
  auto names = listing.keys;
  names.insert(names.end(), last_keys);
  std::erase_if(names, [&](const std::string& name) { return !known.contains(name); });
  for (const auto& name : std::views::reverse(names))
    std::ranges::stable_sort(rows, std::greater(), known.at(name));
  const std::size_t count = rows.size();
  if (count <= listing.most_rows) return fmt::format("{}\n\n", title);
  rows.resize(listing.most_rows);
  return fmt::format("{} (the first {} of {})\n\n", title, rows.size(), count);
}

}  // namespace

std::vector<std::string> parse_keys(std::string_view list) {
  const std::vector<std::string> known = {"ptr",  "callsite", "bytes", "live",    "hit", "pingpong",
                                          "frag", "page",     "order", "migtype", "gfp"};
  auto keys = split_list(list);
  for (const auto& key : keys) {
    if (std::ranges::count(known, key) == 0) throw Error(unknown_name_message("key", key, known));
  }
  return keys;
}

std::string migration_type_name(std::int32_t type) {
  constexpr std::array names{"Unmovable", "Movable", "Reclaimable", "HighAtomic"};
  // Which comes next depends on how the kernel was built.
  return type >= 0 && type < std::ssize(names) ? names.at(static_cast<std::size_t>(type))
                                               : "CMA/Isolated";
}

TableBuilder slab_table(const Slab& slab, const Allocations& all, const Listing& listing,
                        bool only_live) {
  using Row = const SlabRow&;
  const Keys<SlabRow> keys = {
      {listing.by_site ? "callsite" : "ptr", [](Row row) { return row.address; }},
      {"bytes", [](Row row) { return row.sums.allocated; }},
      {"live", [](Row row) { return row.sums.live; }},
      {"hit", [](Row row) { return row.sums.hits; }},
      {"pingpong", [](Row row) { return row.sums.pingpongs; }},
      {"frag", [](Row row) { return waste_of(row).value; }}};
  auto rows = slab.rows(listing.by_site, only_live);
  const auto caption = arrange(rows, listing, keys, {"bytes", "hit"},
                               fmt::format("{} by {}", only_live ? "Live objects" : "Objects",
                                           listing.by_site ? "call site" : "address"));
  RowTable<SlabRow> table(listing.by_site ? "slab callers" : "slab objects", rows);
  table.caption = caption;
  table.column("allocated_bytes", "Allocated", [](Row row) { return row.sums.allocated; });
  table.column("requested_bytes", "Requested", [](Row row) { return row.sums.requested; });
  table.column("live_bytes", "Live", [](Row row) { return row.sums.live; });
  table.column("hits", "Hits", [](Row row) { return row.sums.hits; });
  table.column("pingpong", "Ping-pong", [](Row row) { return row.sums.pingpongs; });
  table.column("fragmentation", "Frag", waste_of);
  if (listing.by_site) {
    table.column("callsite", "Callsite", [&](Row row) { return all.slab_sites.at(row.address); });
  } else {
    table.column("ptr", "Address", [](Row row) { return fmt::format("{:#x}", row.address); });
  }
  return table;
}

TableBuilder page_table(const Pages& pages, const Allocations& all, const Listing& listing,
                        bool only_live) {
  using Row = const PageRow&;
  std::map<std::string_view, std::size_t> site_ranks;  // The first name has the highest.
  for (const auto& [site, name] : all.page_sites) site_ranks[name];
  for (std::size_t rank = site_ranks.size(); auto& entry : site_ranks) entry.second = rank--;
  const Keys<PageRow> keys = {
      {"page", [](Row row) { return row.kind.frame; }},
      {"callsite", [&](Row row) { return site_ranks.at(all.page_sites.at(row.kind.site)); }},
      {"bytes", [](Row row) { return row.sums.pages; }},
      {"hit", [](Row row) { return row.sums.hits; }},
      {"order", [](Row row) { return row.kind.order; }},
      {"migtype", [](Row row) { return row.kind.migration_type; }},
      {"gfp", [](Row row) { return row.kind.flags; }}};
  auto rows = pages.rows(listing.by_site, only_live);
  const auto caption = arrange(rows, listing, keys, {"bytes", "hit", "callsite"},
                               fmt::format("{} by {}", only_live ? "Live pages" : "Pages",
                                           listing.by_site ? "call site" : "frame number"));
  RowTable<PageRow> table(listing.by_site ? "page callers" : "pages", rows);
  table.caption = caption;
  if (!listing.by_site) table.column("pfn", "PFN", [](Row row) { return row.kind.frame; });
  table.column(
      "allocated_bytes", "Allocated", [&](Row row) { return row.sums.pages * all.page_size; },
      [](std::uint64_t bytes) { return fmt::format("{} KB", bytes / 1024); });
  table.column("hits", "Hits", [](Row row) { return row.sums.hits; });
  table.column("order", "Order", [](Row row) { return row.kind.order; });
  table.column("migtype", "Mig.type",
               [](Row row) { return migration_type_name(row.kind.migration_type); });
  table.column("callsite", "Callsite", [&](Row row) { return all.page_sites.at(row.kind.site); });
  table.column("gfp_flags", "GFP flags",
               [&](Row row) { return all.flag_names.at(row.kind.flags); });
  return table;
}

}  // namespace perfhost::kmem
