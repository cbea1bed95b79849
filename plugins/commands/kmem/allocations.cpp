#include "allocations.hpp"

#include <fmt/format.h>

#include <array>

#include "support/ids.hpp"
#include "support/tracepoint_set.hpp"

namespace perfhost::kmem {
namespace {

enum class Kind : std::uint8_t { object, object_freed, page, page_freed };

// Until Linux 6.1 only the forms that end in _node had a node, and then they went.
constexpr std::string_view object_fields = "ptr,call_site,bytes_req,bytes_alloc,node?";
constexpr auto wanted_events = std::to_array<TracepointSet<Kind>::Wanted>({
    {"kmem:kmalloc", Kind::object, object_fields},
    {"kmem:kmalloc_node", Kind::object, object_fields},
    {"kmem:kmem_cache_alloc", Kind::object, object_fields},
    {"kmem:kmem_cache_alloc_node", Kind::object, object_fields},
    {"kmem:kfree", Kind::object_freed, "ptr"},
    {"kmem:kmem_cache_free", Kind::object_freed, "ptr"},
    {"kmem:mm_page_alloc", Kind::page, "pfn,order,migratetype,gfp_flags"},
    {"kmem:mm_page_free", Kind::page_freed, "pfn,order"},
});

// Such as __alloc_frozen_pages_noprof and vma_alloc_folio, which only pass a request on.
bool is_page_allocator(std::string_view function) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"alloc_page", "alloc_frozen_page", "get_free_page", "get_zeroed_page", "folio_alloc",
       "folio_prealloc", "vma_alloc_", "filemap_alloc_folio", "page_cache_alloc",
       "perf_trace_mm_page_alloc", "traceiter_mm_page_alloc", "trace_mm_page_alloc"});
  function.remove_prefix(std::min(function.find_first_not_of('_'), function.size()));
  // These two are the allocator's customers.
  if (function == "alloc_page_buffers" || function == "folio_alloc_buffers") return false;
  return std::ranges::any_of(starts, [&](auto start) { return function.starts_with(start); });
}

class AllocationReader {
 public:
  AllocationReader(const Profile& profile, Allocators wanted, bool raw_sites)
      : profile_(profile), events_(profile, wanted_events), raw_sites_(raw_sites) {
    const bool takes_any = !wanted.slab && !wanted.pages;
    if ((wanted.slab || takes_any) && events_.has(Kind::object)) result_.slab.emplace();
    if ((wanted.pages || takes_any) && events_.has(Kind::page)) result_.pages.emplace();
    if (wanted.pages && !result_.pages) refuse("kmem:mm_page_alloc", " --page");
    if (!result_.slab && (wanted.slab || !result_.pages)) refuse("kmem:kmalloc", "");
    if (const auto size = profile.fact("page-size"); !size.empty())
      result_.page_size = parse_number<std::uint64_t>(size);
  }

  void add(const Sample& sample) {
    const auto kind = events_.kind_of(sample);
    if (result_.slab && kind == Kind::object) add_object(*result_.slab, sample);
    if (result_.slab && kind == Kind::object_freed)
      result_.slab->free(events_.number(sample, 0), sample.cpu);
    if (result_.pages && kind == Kind::page) add_pages(*result_.pages, sample);
    if (result_.pages && kind == Kind::page_freed)
      result_.pages->free(events_.number(sample, 0), order_of(sample));
  }

  Allocations finish() { return std::move(result_); }

 private:
  [[noreturn]] void refuse(std::string_view event, std::string_view option) const {
    throw Error(fmt::format("{} has no {}: make it with 'perfhost kmem record{}'",
                            profile_.fact("path"), event, option));
  }

  void add_object(Slab& slab, const Sample& sample) {
    const std::uint64_t site = events_.number(sample, 1);
    if (auto& name = result_.slab_sites[site]; name.empty()) {
      name = raw_sites_ ? fmt::format("{:#x}", site)
                        : kernel_function(profile_, sample.thread, sample.time, site, true);
    }
    const auto node =
        static_cast<std::int32_t>(events_.optional_number(sample, 4).value_or(UINT64_MAX));
    const std::int32_t own_node = node >= 0 ? profile_.cpu(sample.cpu).node : -1;
    slab.allocate({site, events_.number(sample, 0), events_.number(sample, 2),
                   events_.number(sample, 3), sample.cpu, own_node >= 0 && own_node != node});
  }

  std::uint32_t order_of(const Sample& sample) const {
    const std::uint64_t order = events_.number(sample, 1);
    if (order > highest_order)
      throw Error(fmt::format("a sample has pages of order {}, and the highest is {}", order,
                              highest_order));
    return static_cast<std::uint32_t>(order);
  }

  void add_pages(Pages& pages, const Sample& sample) {
    const std::uint64_t frame = events_.number(sample, 0);
    if (frame == UINT64_MAX || frame == UINT32_MAX) return pages.fail(order_of(sample));
    const std::uint64_t flags = events_.number(sample, 3);
    if (auto& names = result_.flag_names[flags]; names.empty()) names = flag_names(sample, flags);
    const std::uint32_t site = sites_.get(sample.stack, [&] { return find_site(sample.stack); });
    pages.allocate({site, order_of(sample), static_cast<std::int32_t>(events_.number(sample, 2)),
                    flags, frame});
  }

  std::string flag_names(const Sample& sample, std::uint64_t flags) const {
    constexpr std::string_view key = "gfp_flags=";
    const auto text = profile_.payload_text(sample);
    const auto start = text.find(key);
    const auto names = start != std::string_view::npos ? text.substr(start + key.size()) : "";
    if (names.find("GFP") == std::string_view::npos) return fmt::format("{:#x}", flags);
    return std::string(names.substr(0, names.find(' ')));
  }

  // The innermost caller outside the allocator.
  std::uint32_t find_site(std::uint32_t stack) {
    for (; stack != PERFHOST_NO_STACK; stack = profile_.frame(stack).caller) {
      const auto place = profile_.location(profile_.frame(stack).location);
      const auto symbol = profile_.symbol(place.symbol);
      if (is_page_allocator(symbol.name)) continue;
      result_.page_sites[place.id] =
          raw_sites_ || symbol.unknown
              ? fmt::format("{:#x}", place.address)
              : fmt::format("{}+{:#x}", symbol.name, place.address - symbol.start);
      return place.id;
    }
    result_.page_sites[no_site] = "[unknown]";
    return no_site;
  }

  static constexpr std::uint32_t no_site = no_id - 1;

  Profile profile_;
  TracepointSet<Kind> events_;
  bool raw_sites_;
  Memo sites_;  // By stack.
  Allocations result_;
};

}  // namespace

void Allocators::declare(Options& options, std::string_view verb, std::string_view usual) {
  options.flag("slab", slab, fmt::format("{} kmalloc and the caches of objects{}", verb, usual));
  options.flag("page", pages, fmt::format("{} the page allocator", verb));
}

Allocations read_allocations(Recording& recording, Allocators wanted, Range times, bool raw_sites) {
  AllocationReader reader(recording.profile(), wanted, raw_sites);
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) {
      if (times.contains(sample.time)) reader.add(sample);
    }
  }
  return reader.finish();
}

}  // namespace perfhost::kmem
