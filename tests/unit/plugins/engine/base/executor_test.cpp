#include "engine/base/executor.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <stdexcept>

#include "support/dice.hpp"

namespace perfhost {
namespace {

class Executors : public ::testing::TestWithParam<std::size_t> {
 protected:
  Executor executor{GetParam()};
};

TEST_P(Executors, VisitEachIndexOnce) {
  test::Dice dice(1);
  for (std::size_t round = 0; round < 100; ++round) {
    std::vector<int> visits(round < 3 ? round : dice.below(200));
    executor.for_each_index(visits.size(), [&](std::size_t index) { ++visits.at(index); });
    ASSERT_THAT(visits, ::testing::Each(1));
  }
}

TEST_P(Executors, FinishEveryIndexBeforeTheyThrow) {
  std::atomic<int> finished = 0;
  const auto job = [&](std::size_t index) {
    if (index % 10 == 3) throw std::range_error("bad index");
    ++finished;
  };
  EXPECT_THROW(executor.for_each_index(100, job), std::range_error);
  EXPECT_EQ(finished, 90);
}

TEST_P(Executors, ThrowToWhoeverWaitsForThatJob) {
  auto bad = executor.submit([] { throw std::range_error("bad job"); });
  auto good = executor.submit([] {});
  EXPECT_NO_THROW(executor.wait(good));
  EXPECT_THROW(executor.wait(bad), std::range_error);
}

TEST_P(Executors, LetJobsWaitForJobs) {
  std::atomic<int> leaves = 0;
  executor.for_each_index(8, [&](std::size_t) {
    auto inner =
        executor.submit([&] { executor.for_each_index(8, [&](std::size_t) { ++leaves; }); });
    executor.wait(inner);
  });
  EXPECT_EQ(leaves, 64);
}

INSTANTIATE_TEST_SUITE_P(Threads, Executors, ::testing::Values(0, 1, 4));

TEST(Executor, WithoutThreadsRunsInOrderAndOnlyWhatIsAwaited) {
  std::string order;
  {
    Executor executor(0);
    executor.run_in_background([&] { order += 'x'; });
    executor.submit([&] { order += 'b'; });
    auto awaited = executor.submit([&] { order += 'c'; });
    executor.submit([&] { order += 'y'; });
    executor.submit([&] { order += 'a'; }, Executor::Place::first);
    EXPECT_EQ(order, "");
    executor.wait(awaited);
  }
  EXPECT_EQ(order, "abc");
}

TEST(Executor, RunsAsManyJobsAtOnceAsItHasThreads) {
  std::latch all_running(4);
  std::atomic<int> met = 0;
  Executor(4).for_each_index(4, [&](std::size_t) {
    all_running.arrive_and_wait();
    ++met;
  });
  EXPECT_EQ(met, 4);
}

TEST(Executor, ThreadsTakeFaultsButNoSignalsFromOutside) {
  const auto blocks = [](int signal) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, signal) == 1;
  };
  const bool blocked_before = blocks(SIGTERM);
  start_thread([&](const std::stop_token&) {
    EXPECT_TRUE(blocks(SIGTERM));
    EXPECT_FALSE(blocks(SIGBUS));
  }).join();
  EXPECT_EQ(blocks(SIGTERM), blocked_before);
}

}  // namespace
}  // namespace perfhost
