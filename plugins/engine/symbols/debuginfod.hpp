#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <perfhost/host.hpp>

struct debuginfod_client;

namespace perfhost::symbols {

// Downloads files by build id from the servers in DEBUGINFOD_URLS, one at a time. Any thread may
// ask.
class Debuginfod {
 public:
  enum class Kind : std::uint8_t { program, debug };

  // Null if no server is named.
  static std::shared_ptr<Debuginfod> from_environment(const Host& host, bool shows_progress);

  Debuginfod(const Host& host, bool shows_progress);
  Debuginfod(const Debuginfod&) = delete;
  Debuginfod& operator=(const Debuginfod&) = delete;
  ~Debuginfod();

  // The path of the copy in debuginfod's cache, or empty. `name` is for people.
  std::string fetch(Kind kind, std::string_view build_id, const std::string& name);

 private:
  struct Library;
  using Clock = std::chrono::steady_clock;

  bool start();
  bool should_go_on(long bytes, long size);
  void give_up(const std::string& cause);

  Host host_;
  bool shows_progress_;
  std::chrono::seconds patience_{3};
  std::mutex mutex_;
  std::unique_ptr<Library> library_;
  debuginfod_client* client_ = nullptr;
  bool has_given_up_ = false;

  // Of the current download.
  std::string name_;
  long bytes_ = 0;
  Clock::time_point last_news_;
  Clock::time_point last_shown_;
  bool has_shown_ = false;
};

}  // namespace perfhost::symbols
