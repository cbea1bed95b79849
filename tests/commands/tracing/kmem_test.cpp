#include "kernel_story.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;

// The fields of Linux 5.10, 6.1, and the newest, which names the cache in the middle.
KernelStory::Formats memory_formats(int version) {
  const FormatField flags{"unsigned long gfp_flags", version < 601 ? 4 : 8};
  const std::vector<FormatField> freed = {{"unsigned long call_site", 8}, {"const void * ptr", 8}};
  auto plain = freed;
  if (version > 612) plain.push_back({"char name[4]", 4});
  plain.insert(plain.end(), {{"size_t bytes_req", 8}, {"size_t bytes_alloc", 8}, flags});
  auto with_node = plain;
  with_node.push_back({"int node", 4, true});
  const std::vector<FormatField> page = {{"unsigned long pfn", 8}, {"unsigned int order", 4}};
  KernelStory::Formats formats = {
      {"kmem:kmalloc", version < 601 ? plain : with_node},
      {version < 601 ? "kmem:kmem_cache_alloc_node" : "kmem:kmem_cache_alloc", with_node},
      {"kmem:kfree", freed},
      {"kmem:kmem_cache_free", freed},
      {"kmem:mm_page_alloc", {page[0], page[1], flags, {"int migratetype", 4, true}}},
      {"kmem:mm_page_free", page}};
  return formats;
}

class Kmem : public Sandbox {
 protected:
  void write_story(int version = 612, int page_size = 4096) const {
    KernelStory story(memory_formats(version), page_size);
    int time = 0;
    const auto object = [&](const std::string& event, std::int64_t site, int pointer, int asked,
                            int given, int node) {
      story.add({event,
                 ++time,
                 0,
                 {{"call_site", site + 0x10},
                  {"ptr", pointer},
                  {"bytes_req", asked},
                  {"bytes_alloc", given},
                  {"node", node}}});
    };
    object("kmem:kmalloc", KernelStory::first, 0x100, 24, 32, -1);
    story.add({"kmem:kfree", ++time, 1, {{"ptr", 0x100}}});
    story.add({"kmem:kfree", ++time, 1, {{"ptr", 0x100}}});  // Its allocation was not recorded.
    object("kmem:kmalloc", KernelStory::first, 0x200, 24, 32, -1);
    object("kmem:kmalloc", KernelStory::first, 0x200, 24, 32, -1);  // Nor was this one's release.
    object("kmem:kmalloc", KernelStory::first, 0, 24, 32, -1);
    object(version < 601 ? "kmem:kmem_cache_alloc_node" : "kmem:kmem_cache_alloc",
           KernelStory::second, 0x300, 512, 512, 1);
    story.add({"kmem:kmem_cache_free", ++time, 0, {{"ptr", 0x300}}});

    const auto pages = [&](std::int64_t site, int frame, int order, int type, int flags) {
      story.add({"kmem:mm_page_alloc",
                 ++time,
                 0,
                 {{"pfn", frame}, {"order", order}, {"migratetype", type}, {"gfp_flags", flags}},
                 {},
                 5,
                 {KernelStory::allocator, site + 0x11}});
    };
    pages(KernelStory::first, 16, 0, 1, 3);
    pages(KernelStory::first, 17, 0, 1, 3);
    pages(KernelStory::second, 32, 2, 0, 1);
    pages(KernelStory::second, -1, 9, 0, 1);
    story.add({"kmem:mm_page_free", ++time, 0, {{"pfn", 32}, {"order", 2}}});
    story.add({"kmem:mm_page_free", ++time, 0, {{"pfn", 99}, {"order", 1}}});
    write("perf.data", story.bytes());
    write("kallsyms", KernelStory::kallsyms);
  }

  Lines stat(const std::string& options) const {
    return lines_of("perfhost kmem stat --kallsyms kallsyms " + options);
  }
  // The last cell of each row.
  Lines order(const std::string& options, int cell = 8) const {
    return stat(options + " --format csv | tail -n +2 | cut -d, -f" + std::to_string(cell));
  }
};

TEST_F(Kmem, SumsObjectsOnEachKernel) {
  for (const int version : {510, 601, 619}) {
    SCOPED_TRACE(version);
    write_story(version);
    EXPECT_THAT(
        stat("--slab --caller"),
        ElementsAre(
            "512 512 0 1 0 0.00% second+0x10", "96 72 32 3 1 25.00% first+0x10",
            "SUMMARY (SLAB allocator)", "========================", "Total bytes requested: 584",
            "Total bytes allocated: 608", "Total bytes freed: 576", "Net total bytes allocated: 32",
            "Total bytes wasted on internal fragmentation: 24", "Internal fragmentation: 3.947368%",
            "Cross CPU allocations: 1/4", "Failed allocations: 1"));
    EXPECT_THAT(stat("--page --caller"),
                IsSupersetOf({"16 KB 1 2 Unmovable second+0x11 GFP_KERNEL",
                              "8 KB 2 0 Movable first+0x11 GFP_KERNEL|__GFP_ZERO"}));
  }
}

TEST_F(Kmem, SumsPagesOfTheRecordedSize) {
  write_story();
  EXPECT_THAT(
      stat(""),
      IsSupersetOf({"SUMMARY (SLAB allocator)", "Total allocation requests : 4 [ 2072 KB ]",
                    "Total free requests : 2 [ 24 KB ]", "Total alloc+freed requests : 1 [ 16 KB ]",
                    "Total alloc-only requests : 2 [ 8 KB ]",
                    "Total free-only requests : 1 [ 8 KB ]",
                    "Total allocation failures : 1 [ 2048 KB ]", "0 . 2 . . .", "2 1 . . . ."}));
  write_story(612, 65536);
  EXPECT_THAT(stat("--page --format csv"), Contains("page totals,requested,4,33947648"));
}

TEST_F(Kmem, OptionsChooseAndOrderTheRows) {
  write_story();
  const Lines first_first = {"first+0x10", "second+0x10"};
  for (const std::string key : {"hit", "frag", "pingpong", "live", "order,hit"})
    EXPECT_EQ(order("--slab --caller -s " + key), first_first) << key;
  EXPECT_THAT(order("--slab --caller --live"), ElementsAre("first+0x10"));
  EXPECT_THAT(order("--slab --caller --raw-ip -s callsite -l 1"),
              ElementsAre("0xffffffff81000210"));
  EXPECT_THAT(order("--slab --alloc -s ptr"), ElementsAre("0x300", "0x200", "0x100"));
  EXPECT_THAT(order("--slab --caller --alloc -l 1"),
              ElementsAre("second+0x10", "first+0x10", "ptr", "0x300"));
  EXPECT_THAT(order("--slab --alloc --time ,1.000003"), ElementsAre("0x100"));
  EXPECT_THAT(order("--page --alloc -s page", 2), ElementsAre("32", "17", "16"));
  EXPECT_THAT(order("--page --alloc --live", 2), ElementsAre("16", "17"));
  for (const std::string key : {"hit", "migtype", "gfp", "callsite"})
    EXPECT_THAT(order("--page --caller -s " + key, 3), ElementsAre("2", "1")) << key;
  EXPECT_EQ(lines_of("perfhost kmem --slab --caller -i perf.data --kallsyms kallsyms stat"),
            stat("--slab --caller"));
}

TEST_F(Kmem, RefusesWhatMakesNoSense) {
  auto formats = memory_formats(612);
  KernelStory story(formats);
  story.add({"kmem:mm_page_free", 1, 0, {{"order", 64}}});
  write("perf.data", story.bytes());
  expect_failure("perfhost kmem stat", "order 64");
  expect_failure("perfhost kmem", "needs one of record and stat");
  expect_failure("perfhost kmem stat -s hits", "hit");
  formats.erase("kmem:mm_page_alloc");
  write("perf.data", KernelStory(formats).bytes());
  expect_failure("perfhost kmem stat --page", "kmem record --page");
  formats["kmem:kfree"].pop_back();
  write("perf.data", KernelStory(formats).bytes());
  expect_failure("perfhost kmem stat", "no field 'ptr' of kmem:kfree");
}

using KmemLive = LiveSandbox;

TEST_F(KmemLive, CountsAProgramsPipesAsPerfDoes) {
  const auto tracing = with_tracefs();
  if (tracing.empty()) GTEST_SKIP() << "needs tracefs";
  output_of(tracing +
            "perfhost kmem --slab --page record -q --no-all-cpus sh -c 'for i in 1 2 3 4 5 6 7; do "
            "echo | cat; done'");
  EXPECT_THAT(output_of("perfhost kmem stat --slab --caller"),
              ::testing::ContainsRegex(" 7 +[0-9]+ +[0-9.]+% +alloc_pipe_info\\+"));
  EXPECT_THAT(output_of("perfhost kmem stat --page --caller"),
              ::testing::ContainsRegex(
                  " 7 +0 +Unmovable +(anon_)?pipe_(write|get_page)[^\n]*GFP_HIGHUSER"));
  if (!part_needs_perf()) return;
  const std::string totals =
      " kmem --slab --page stat | grep -E '^Total (bytes (req|alloc|wasted)|(allocation|free) "
      "req)'";
  EXPECT_EQ(lines_of("perfhost" + totals), lines_of("perf" + totals));
}

}  // namespace
}  // namespace perfhost::test
