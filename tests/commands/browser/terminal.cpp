#include "terminal.hpp"

#include <chrono>
#include <functional>
#include <thread>

namespace perfhost::test {
namespace {

using namespace std::chrono_literals;

void wait_for(const ScreenMatcher& matcher, const std::function<std::string()>& look) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  for (auto seen = look(); !matcher.Matches(seen); seen = look()) {
    if (std::chrono::steady_clock::now() > deadline) {
      EXPECT_THAT(seen, matcher);
      throw std::runtime_error("it never came:\n" + seen);
    }
    std::this_thread::sleep_for(20ms);
  }
}

}  // namespace

void OnTerminal::SetUp() {
  if (run("tmux -V").status != 0) GTEST_SKIP() << "no tmux";
}

void OnTerminal::TearDown() { run("tmux -S socket kill-server"); }

std::string OnTerminal::tmux(const std::string& arguments) const {
  return output_of("tmux -u -f /dev/null -S socket " + arguments);
}

void OnTerminal::start(const std::string& command, int width, int height) {
  const bool is_running = std::filesystem::exists(folder / "socket");
  std::filesystem::remove(folder / "status");
  write("command", "echo $$ >pid\n" + command + "\n");
  write("session",
        "export TERM=screen-256color; unset NO_COLOR; ulimit -c 0; trap : INT\n"
        "stty -g >modes.before; bash command; status=$?; stty -g >modes.after\n"
        "echo $status >status; exec cat\n");
  const auto size = "-x " + std::to_string(width) + " -y " + std::to_string(height);
  tmux(is_running ? "respawn-pane -k bash session \\; resize-window " + size
                  : "new-session -d " + size +
                        " bash session \\; set status off \\; resize-window " + size);
}

void OnTerminal::type(const std::string& text) const {
  tmux("send-keys -l '" + text + "' \\; send-keys Enter");
}

std::string OnTerminal::screen() const {
  return "\n" + tmux("capture-pane -p | sed -E 's/ +/ /g; s/^ //; s/ $//; /^$/d'");
}

// It is the one that starts in reverse video.
std::string OnTerminal::selected_line() const {
  return tmux(R"(capture-pane -pe | sed -nE '/\x1b\[(0;)?7m/ {s/\x1b\[[0-9;]*m//g; s/ +/ /g; p}')");
}

void OnTerminal::see(const ScreenMatcher& matcher) const {
  wait_for(matcher, [this] { return screen(); });
}

void OnTerminal::see_selected(const ScreenMatcher& matcher) const {
  wait_for(matcher, [this] { return selected_line(); });
}

void OnTerminal::wait_until(const std::string& command) const {
  wait_for(::testing::Eq(""), [&] { return run(command).status == 0 ? "" : command; });
}

void OnTerminal::see_end(int status) const {
  wait_until("test -s status");
  EXPECT_EQ(read("status"), std::to_string(status) + "\n") << screen();
  EXPECT_EQ(read("modes.after"), read("modes.before"));
  wait_for(::testing::Eq("0 1 0\n"), [this] {
    return tmux("display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'");
  });
}

}  // namespace perfhost::test
