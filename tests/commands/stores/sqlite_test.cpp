#include <sys/resource.h>

#include <csignal>

#include "stores.hpp"
#include "support/content_ids.hpp"

namespace perfhost::test {
namespace {

class SqliteStore : public Sandbox {
 protected:
  Store store{{bundled_host(), folder / "profiles.db"}};
  const Window window = wide_window(days_ago(1));
};

TEST_F(SqliteStore, IsMadeByItsFirstWriteForItsOwnerAlone) {
  expect_failure("perfhost store list profiles.db", "cannot open profiles.db: No such file");
  EXPECT_FALSE(std::filesystem::exists(folder / "profiles.db"));
  store.write(window);
  EXPECT_THAT(lines_of("stat -c %a profiles.db*"), ElementsAre("600"));
  output_of("mv profiles.db earlier.db");
  EXPECT_EQ(store.write(window), WindowOutcome::stored);
  EXPECT_EQ(figures_of(store.read({})), true_figures({window}));
}

TEST_F(SqliteStore, LeavesOtherFilesAsTheyAre) {
  output_of("sqlite3 other.db 'CREATE TABLE samples (x)' && cp other.db copy && seq 999 >text");
  expect_failure("perfhost store create other.db", "other.db is a database, but no store");
  expect_failure("perfhost store create text", "text: file is not a database");
  output_of("cmp other.db copy && seq 999 | cmp - text");
}

TEST_F(SqliteStore, AWriteThatFindsNoRoomLeavesNothing) {
  store.write(window);
  Counts stacks;
  for (int number = 0; number < 2000; ++number) stacks["main;" + std::to_string(number)] = 1;
  const auto large = window_of(days_ago(1), "db", stacks);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{std::filesystem::file_size(folder / "profiles.db") + 8192, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto failure = failure_of([&] { store.write(large); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(failure, HasSubstr("disk"));
  EXPECT_EQ(figures_of(store.read({})), true_figures({window}));
  EXPECT_EQ(store.write(large), WindowOutcome::stored);
  EXPECT_EQ(figures_of(store.read({})), true_figures({window, large}));
}

TEST_F(SqliteStore, AMissingStackIsAnError) {
  store.write(window);
  output_of("sqlite3 profiles.db 'DELETE FROM stacks WHERE id = 3'");
  EXPECT_THAT(failure_of([&] { store.read({}); }), HasSubstr("lacks 1 of the stacks"));
}

TEST_F(SqliteStore, RefusesWindowsThatMakeNoSense) {
  const auto refusal = [&](const std::function<void(Window&)>& spoil) {
    auto spoiled = window;
    spoil(spoiled);
    return failure_of([&] { store.write(spoiled); });
  };
  EXPECT_THAT(refusal([](Window& it) { it.end = 0; }), HasSubstr("ends before it starts"));
  EXPECT_THAT(refusal([](Window& it) { it.end = UINT64_MAX; }), HasSubstr("2100"));
  EXPECT_THAT(refusal([](Window& it) { it.profile.frames.clear(); }), HasSubstr("not there"));
  EXPECT_THAT(refusal([](Window& it) { it.profile.series.clear(); }), HasSubstr("not there"));
}

TEST_F(SqliteStore, TheCommandRefusesWhatItCannotDo) {
  output_of("perfhost store create profiles.db --retention 1");
  EXPECT_THAT(lines_of("perfhost store create profiles.db && perfhost store retention profiles.db"),
              ElementsAre("1 day"));
  for (const auto* days : {"0", "1h", "36501", "''"})
    expect_failure(std::string("perfhost store retention profiles.db ") + days, "or 'forever'");
  expect_failure("perfhost store prune 'profiles.db?service=api'", "takes a whole store");
  expect_failure("perfhost store create profiles.db --cluster fleet", "has no cluster");
  expect_failure("perfhost store create profiles.db --node x", "--node needs --cluster");
  expect_failure("perfhost store list", "name a store");
  expect_failure("perfhost store lsit profiles.db", "list");
}

// Stores hold these, so other values would part old windows from new ones.
TEST(ContentIds, NeverChange) {
  const ContentIds ids(window_of(0, "api", {{"main;work", 1}}).profile);
  EXPECT_THAT(ids.frames, ElementsAre(17805133977833967423U, 13936056051437875055U));
  EXPECT_THAT(ids.stacks, ElementsAre(6763578551128550771U));
  EXPECT_THAT(ids.series, ElementsAre(2402677070054075440U));
}

}  // namespace
}  // namespace perfhost::test
