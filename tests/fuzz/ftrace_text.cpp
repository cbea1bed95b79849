#include <cstdlib>

#include "commands/ftrace/kernel_text.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

bool parse_ftrace_text(std::string_view input) {
  const auto call = ftrace::parse_timed_call(input);
  if (call && input.find(call->function) == std::string_view::npos) std::abort();
  return ftrace::count_lost(input) != 0 || call;
}

Seeds ftrace_text_seeds() {
  return {" 0)   0.999 us    |  ext4_sync [ext4]();", " 1) # 1010.5 us   |  } /* vfs_write */",
          " 1) $ 3000000 us  |  }", "CPU:0 [LOST 40 EVENTS]\nCPU:1 [LOST EVENTS]\n"};
}

}  // namespace perfhost::fuzz
