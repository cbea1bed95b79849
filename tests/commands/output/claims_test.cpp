// A recording has one writer at a time.
#include "writers.hpp"

namespace perfhost::test {
namespace {

class SecondWriter : public Writers {
 protected:
  // Runs `second` while `first` holds, and then lets `first` end well.
  Outcome during(const std::string& first, const std::string& second) const {
    return run(tools + first + " \"${hold[@]}\" 2>first.err &\nawait 'test -s started'\n" + second +
               "\nrelease; wait $!");
  }
};

TEST_F(SecondWriter, IsRefusedAndTheFirstIsUnharmed) {
  const Lines seconds = {"record -o out/f true",
                         "record --append -o out/f true",
                         "stat record -o out/f true",
                         "stat -o out/f true",
                         "inject -i in -o ./out/../out/f",
                         "export -i in --format folded -o link",
                         "archive link"};
  std::string all;
  for (const auto& second : seconds)
    all += "perfhost " + second + " 2>&1 | grep -c \"is being written by process $!\"\n";
  output_of("ln -s out/f link");
  for (const std::string first : {"record", "stat record"}) {
    reset();
    const auto outcome = during("perfhost " + first + " -e faults:u -o out/f", all);
    EXPECT_EQ(outcome.status, 0) << read("first.err");
    EXPECT_EQ(content_lines(outcome.out), Lines(seconds.size(), "1")) << first;
    EXPECT_THAT(output_of("perfhost report --header-only -i out/f"), HasSubstr("read line"));
    EXPECT_EQ(read("out/f.old"), "earlier");
  }
}

TEST_F(SecondWriter, IsRefusedANameThatIsNotTakenYet) {
  const auto outcome = during("perfhost stat record -e faults:u -o new",
                              "perfhost record -o new true; perfhost record -o other true");
  EXPECT_THAT(outcome.err, HasSubstr("new is being written"));
  output_of("perfhost stat report -i new && test -s other");
}

TEST_F(SecondWriter, IsRefusedTheFileUnderAnotherName) {
  const auto outcome = during("perfhost record -e faults:u -o new",
                              "await 'test -s new'; mv new out/f.old\n"
                              "perfhost record -o out/f.old true; perfhost record -o out/f true");
  EXPECT_THAT(content_lines(outcome.err), ElementsAre(HasSubstr("f.old is being written"),
                                                      HasSubstr("f.old is being written")));
  output_of("perfhost evlist -i out/f.old");
}

TEST_F(SecondWriter, OfManyAtOnceOneRecords) {
  output_of(tools + R"sh(
    for each in 1 2 3 4 5 6; do
      { perfhost record -e faults:u -o out/f "${hold[@]}"; echo $? >>statuses; } &
    done
    await '[ "$(cat statuses | wc -l)" = 5 ]'; release; wait)sh");
  EXPECT_THAT(lines_of("cat statuses"), ElementsAre("1", "1", "1", "1", "1", "0"));
  EXPECT_EQ(read("out/f.old"), "earlier");
}

TEST_F(SecondWriter, MayFollowAKilledOneWhoseCommandLivesOn) {
  output_of(tools + R"(
    perfhost record -e faults:u -o out/f "${hold[@]}" &
    await 'test -s started'; kill -KILL $!; wait $!
    kill -0 $(cat started) && perfhost record -e faults:u -o out/f true; status=$?
    release; exit $status)");
}

}  // namespace
}  // namespace perfhost::test
