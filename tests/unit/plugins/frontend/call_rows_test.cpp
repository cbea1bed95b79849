// Only a hardware trace gives call_return_table its rows, so this feeds the branches by hand.
#include "frontend/scripting/call_rows.hpp"

#include <gmock/gmock.h>

namespace perfhost::script {
namespace {

// Function N lies at N * 100.
class CallsAndReturns : public ::testing::Test, private Functions {
 protected:
  void branch(std::uint32_t flow, std::uint64_t from, std::uint64_t to) {
    ++time_;
    calls.follow({.owner = {1, 1},
                  .is_leaders = true,
                  .from = {from / 100, from},
                  .to = {to / 100, to},
                  .starts_function = to % 100 == 0,
                  .flow = PERFHOST_FLOW_BRANCH | flow,
                  .next = from + 5,
                  .time = time_,
                  .sample = time_});
  }

  CallPaths paths{*this};
  CallRows calls{*this, paths};
  std::vector<std::string> rows;  // Each is "PATH START-END FLAGS".

 private:
  void call(const std::string& name, std::initializer_list<Value> arguments) override {
    const auto number = [&](int index) {
      return std::to_string(std::get<std::uint64_t>(arguments.begin()[index].held));
    };
    if (name == "call_path_table") {
      texts_[number(0)] = number(1) == "0" ? "" : texts_.at(number(1)) + "/" + number(2);
    } else {
      rows.push_back(texts_.at(number(3)) + " " + number(4) + "-" + number(5) + " " + number(10));
    }
  }

  std::uint64_t time_ = 0;
  std::map<std::string, std::string> texts_;
};

TEST_F(CallsAndReturns, ArePairedInnermostFirst) {
  branch(PERFHOST_FLOW_CALL, 110, 200);
  branch(PERFHOST_FLOW_CALL, 210, 300);
  branch(PERFHOST_FLOW_CONDITIONAL, 310, 320);
  branch(PERFHOST_FLOW_RETURN, 330, 215);
  branch(PERFHOST_FLOW_RETURN, 230, 115);
  calls.finish();
  EXPECT_THAT(rows, ::testing::ElementsAre("/1/2/3 2-4 0", "/1/2 1-5 0", "/1 1-5 3"));
}

TEST_F(CallsAndReturns, ATailCallEndsWithItsCaller) {
  branch(PERFHOST_FLOW_CALL, 110, 200);
  branch(0, 210, 300);
  branch(PERFHOST_FLOW_RETURN, 330, 115);
  EXPECT_THAT(rows, ::testing::ElementsAre("/1/2/3 2-3 6", "/1/2 1-3 0"));
}

}  // namespace
}  // namespace perfhost::script
