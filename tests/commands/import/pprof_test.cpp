#include <random>

#include "imported.hpp"
#include "pprof_file.hpp"

namespace perfhost::test {
namespace {

using protobuf::nested;
using protobuf::number;
using PprofImport = Imported;

// Location 1 is main, and location 2 is work.
PprofFile small_profile(const std::vector<std::pair<std::string, std::string>>& types) {
  PprofFile file;
  for (const auto& [name, unit] : types) file.type(name, unit);
  file.function(1, "main");
  file.function(2, "work");
  file.location(1, 0, 0, {{1}});
  file.location(2, 0, 0, {{2}});
  return file;
}

TEST_F(PprofImport, SamplesBesideAnotherTypeAreItsCount) {
  write("in", cpu_profile().bytes());
  EXPECT_THAT(rows("sample,period,dso,sym", "-s dso,sym"),
              ElementsAre("5|50000000|app|[.] copy", "3|30000000|app|[.] parse",
                          "2|20000000|app|[.] draw"));
  EXPECT_THAT(lines_of("perfhost script -i in -F event | sort -u"), ElementsAre("cpu:"));
}

TEST_F(PprofImport, SamplesAloneAreTheEvent) {
  auto file = small_profile({{"samples", "count"}});
  file.sample({2, 1}, {7});
  write("in", file.bytes());
  EXPECT_THAT(rows("sample,period,sym", "-s sym"), ElementsAre("7|7|[.] work"));
}

TEST_F(PprofImport, EachTypeIsAnEventAndTheDefaultComesFirst) {
  auto file = small_profile({{"objects", "count"}, {"allocated", "bytes"}, {"live", "bytes"}});
  file.sample({2, 1}, {4, 4096, 0});
  file.sample({1}, {1, 64, 32});
  write("in", file.bytes());
  EXPECT_THAT(stacks(), ElementsAre("main 32"));
  EXPECT_THAT(stacks("--event objects"), ElementsAre("main 1", "main;work 4"));
  file.default_type("allocated");
  write("in", file.bytes());
  EXPECT_THAT(stacks(), ElementsAre("main 64", "main;work 4096"));
}

TEST_F(PprofImport, LabelsGiveThreads) {
  auto file = small_profile({{"cpu", "nanoseconds"}});
  file.sample({1}, {3},
              file.label("thread", "ui") + file.label("pid", "7") + file.label("tid", "8"));
  file.sample({1}, {2},
              file.label("thread_name", "io") + file.label("pid", 7) + file.label("thread_id", 9));
  file.sample({1}, {1}, file.label("request", "/index"));
  write("in", file.bytes());
  EXPECT_THAT(lines_of("perfhost script -i in -F comm,pid,tid,period"),
              ElementsAre("ui 7/8 3", "io 7/9 2", "all -1/-1 1"));
}

TEST_F(PprofImport, TheKernelIsTold) {
  auto file = small_profile({{"cpu", "nanoseconds"}});
  file.mapping(1, "[kernel.kallsyms]_text", 0xffffffff81000000);
  file.mapping(2, "/lib/modules/ext4.ko.xz", 0xffffffffc0000000);
  file.location(3, 1, 0xffffffff81000010, {{2}});
  file.location(4, 2, 0xffffffffc0000010, {{2}});
  file.sample({3, 1}, {2});
  file.sample({4, 1}, {1});
  write("in", file.bytes());
  EXPECT_THAT(rows("period,dso,sym", "-s dso,sym"),
              ElementsAre("2|[kernel.kallsyms]|[k] work", "1|ext4.ko.xz|[k] work"));
}

TEST_F(PprofImport, AddressesWithoutLinesAreNamedFromTheProgram) {
  write("app.c", "void work(void) {}\nint main(void) { work(); }\n");
  if (run("cc -g -Wl,--build-id=0xfeedc0de01234567 app.c -o app").status != 0) {
    GTEST_SKIP() << "needs a C compiler";
  }
  const auto offset = std::stoull(
      output_of(R"(objdump -dF app | sed -n 's/.*<work> (File Offset: \(.*\)):$/\1/p')"), nullptr,
      16);
  const auto profile_with = [&](const std::string& build_id) {
    auto file = small_profile({{"cpu", "nanoseconds"}});
    file.mapping(1, folder / "app", 0x7f0000001000, 0x100, build_id);
    file.location(3, 1, 0x7f0000001000 - 0x100 + offset);
    file.sample({3}, {1});
    return file.bytes();
  };
  write("in", profile_with("FEEDc0de01234567"));
  EXPECT_THAT(rows("sym,srcline", "-s sym,srcline"), ElementsAre("[.] work|app.c:1"));
  write("in", profile_with("0123456701234567"));
  EXPECT_THAT(rows("sym", "-s sym"), ElementsAre(Not(HasSubstr("work"))));
}

TEST_F(PprofImport, AnyValidEncodingIsRead) {
  constexpr std::uint64_t sparse = UINT64_MAX - 1;
  auto file = small_profile({{"cpu", "nanoseconds"}});
  file.function(sparse, "far");
  file.location(sparse, 0, 0, {{sparse}});
  file.add(2, number(1, sparse) + number(1, 1) + number(2, 6) + nested(99, "a later field"));
  for (std::uint64_t id = 10; id < 110; ++id) file.function(id, std::string(1000 + id, 'x'));
  for (const auto& bytes : {file.bytes() + number(99, 1), file.string_table() + file.messages}) {
    write("in", bytes);
    EXPECT_THAT(stacks(), ElementsAre("main;far 6"));
  }
}

TEST_F(PprofImport, FaultsAreNamed) {
  const auto expect = [&](const std::string& message, auto spoil) {
    auto file = cpu_profile();
    file.sample({9}, {1, 1});
    spoil(file);
    expect_refusal(file.bytes(), message);
  };
  expect("it refers to location 9", [](PprofFile&) {});
  expect("refers to mapping 8", [](PprofFile& file) { file.location(9, 8, 1); });
  expect("refers to function 8", [](PprofFile& file) { file.location(9, 1, 1, {{8}}); });
  expect("refers to string 999", [](PprofFile& file) {
    file.add(5, number(1, 8) + number(2, 999));
    file.location(9, 1, 1, {{8}});
  });
  expect("two functions have the id 1", [](PprofFile& file) { file.function(1, "again"); });
  expect("a location has no id", [](PprofFile& file) { file.location(0, 1, 1); });

  for (const auto& [values, message] : std::map<PprofFile::Numbers, std::string>{
           {{1}, "one value for each of the 2 sample types"},
           {{1, 2, 3}, "one value for each of the 2 sample types"},
           {{1, UINT64_MAX}, "the negative value -1"},
           {{1, INT64_MAX}, "add up to more than 2^63"}}) {
    auto file = cpu_profile();
    file.sample({1}, values);
    expect_refusal(file.bytes(), message);
  }
  expect_refusal(small_profile({}).bytes(), "it has no sample types");
  expect_refusal(cpu_profile().bytes() + "\xff\x01", "its protocol buffer is damaged");
}

TEST_F(PprofImport, NoCutPassesForAWholeFile) {
  const auto bytes = cpu_profile().bytes();
  for (std::size_t size = 12; size < bytes.size(); size += 5) {
    write("in", bytes.substr(0, size));
    const auto outcome = run("perfhost report --stdio -i in");
    EXPECT_NE(outcome.status, 0) << size;
    EXPECT_THAT(outcome.err, ::testing::ContainsRegex("cut short|refers to string")) << size;
  }
}

TEST_F(PprofImport, ASmallFileCannotExpandWithoutBound) {
  auto names = small_profile({{"cpu", "nanoseconds"}});
  names.function(3, std::string(1 << 20, 'x'));
  names.location(3, 0, 0, std::vector<PprofFile::Line>(1000, {3}));
  names.sample({3}, {1});
  expect_refusal(names.bytes(), "expand to over 256 times its size");

  auto frames = small_profile({{"cpu", "nanoseconds"}});
  frames.location(3, 0, 0, std::vector<PprofFile::Line>(4000, {2}));
  frames.sample(PprofFile::Numbers(60'000, 3), {1});
  expect_refusal(frames.bytes(), "expand to over 256 times its size");
}

TEST_F(PprofImport, OtherBinaryFilesAreNotClaimed) {
  std::vector<std::string> files = {
      std::string(100, '\0'), std::string(100, '2'), "\n\nHello, \"world\" * 2\n",
      nested(1, number(8, 1) + nested(11, "an event")) + nested(1, number(8, 2))};
  std::minstd_rand random(1);
  for (int round = 0; round < 20; ++round) {
    auto& bytes = files.emplace_back(200, '\n');
    std::generate(bytes.begin() + round % 2, bytes.end(),
                  [&] { return static_cast<char>(random()); });
  }
  for (const auto& bytes : files) expect_refusal(bytes, "in is not a perf.data recording");
}

}  // namespace
}  // namespace perfhost::test
