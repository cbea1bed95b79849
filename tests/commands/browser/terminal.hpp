#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ScreenMatcher = ::testing::Matcher<const std::string&>;

// Runs a command in tmux, on a socket of its own, and watches its screen.
class OnTerminal : public LiveSandbox {
 protected:
  void SetUp() override;
  void TearDown() override;

  // The command's process id goes into the file `pid`.
  void start(const std::string& command, int width = 100, int height = 30);
  void press(const std::string& keys) const { tmux("send-keys " + keys); }
  void type(const std::string& text) const;  // And Enter.
  std::string tmux(const std::string& arguments) const;

  // With runs of blanks folded, and a newline before and after each line that is not blank.
  std::string screen() const;
  std::string selected_line() const;
  // These wait until it is so. They throw, and so end the test, if it never is.
  void see(const ScreenMatcher& matcher) const;
  void see(const char* text) const { see(HasSubstr(text)); }
  void see_selected(const ScreenMatcher& matcher) const;
  void wait_until(const std::string& command) const;
  // Waits for the command to end with this status, and the terminal to be as it was.
  void see_end(int status = 0) const;
};

}  // namespace perfhost::test
