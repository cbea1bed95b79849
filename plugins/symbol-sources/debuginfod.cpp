// Downloads programs and debug files by build id from the servers in DEBUGINFOD_URLS.
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <perfhost/symbol_source.hpp>
#include <utility>

#include "support/printable.hpp"

namespace perfhost {
namespace {

using namespace std::chrono_literals;

// With libcurl and its own libraries it takes longer to load than a small report takes to run, so
// it is loaded only when a file is missing.
struct Library {
  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle, name));
  }

  void* handle;
  decltype(&debuginfod_begin) begin = find<decltype(debuginfod_begin)>("debuginfod_begin");
  decltype(&debuginfod_end) end = find<decltype(debuginfod_end)>("debuginfod_end");
  decltype(&debuginfod_find_executable) find_program =
      find<decltype(debuginfod_find_executable)>("debuginfod_find_executable");
  decltype(&debuginfod_find_debuginfo) find_debug =
      find<decltype(debuginfod_find_debuginfo)>("debuginfod_find_debuginfo");
  decltype(&debuginfod_set_progressfn) set_progress =
      find<decltype(debuginfod_set_progressfn)>("debuginfod_set_progressfn");
};

// Some distributions set the variable to blanks.
bool names_a_server() {
  const char* urls = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  return urls != nullptr && urls[std::strspn(urls, " ")] != '\0';
}

class Debuginfod {
 public:
  Debuginfod(const Host& host, bool shows_progress);
  Debuginfod(const Debuginfod&) = delete;
  Debuginfod& operator=(const Debuginfod&) = delete;
  ~Debuginfod();

  // The path of the copy in debuginfod's cache, or empty.
  std::string find_file(const MappedFile& file, std::uint32_t wanted);

 private:
  using Clock = std::chrono::steady_clock;

  bool start();
  bool should_go_on(long bytes, long size);
  void give_up(const std::string& cause);

  Host host_;
  bool shows_progress_;
  std::chrono::seconds patience_{3};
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

Debuginfod::Debuginfod(const Host& host, bool shows_progress)
    : host_(host), shows_progress_(shows_progress && isatty(STDERR_FILENO) != 0) {
  if (const char* seconds = std::getenv(DEBUGINFOD_TIMEOUT_ENV_VAR)) {
    const long wanted = std::strtol(seconds, nullptr, 10);
    patience_ = wanted > 0 ? std::chrono::seconds(std::min<long>(wanted, INT32_MAX)) : 24h;
  }
}

Debuginfod::~Debuginfod() {
  if (client_ != nullptr) library_->end(client_);
}

void Debuginfod::give_up(const std::string& cause) {
  if (!std::exchange(has_given_up_, true)) host_.warn("going on without debuginfod: " + cause);
}

bool Debuginfod::start() {
  if (client_ != nullptr || has_given_up_) return client_ != nullptr;
  void* handle = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    give_up(dlerror());
    return false;
  }
  library_ = std::make_unique<Library>(Library{handle});
  client_ = library_->begin();
  return client_ != nullptr;
}

bool Debuginfod::should_go_on(long bytes, long size) {
  if (has_given_up_) return false;
  const auto now = Clock::now();
  // Until a server answers, the library counts its turns in place of bytes.
  const bool is_downloading = size > 0 || bytes > 64 << 10;
  if (is_downloading && std::exchange(bytes_, bytes) != bytes) last_news_ = now;
  if (shows_progress_ && now - last_shown_ > 200ms) {
    const auto megabytes = [](long count) { return static_cast<double>(count) / (1 << 20); };
    const auto state = !is_downloading ? "waiting"
                       : size > 0
                           ? fmt::format("{:.1f} of {:.1f} MB", megabytes(bytes), megabytes(size))
                           : fmt::format("{:.1f} MB", megabytes(bytes));
    fmt::print(stderr, "\r\033[Kdebuginfod: {}: {}", name_, state);
    last_shown_ = now;
    has_shown_ = true;
  }
  return now - last_news_ < patience_;
}

// After giving up it still asks, for what the library has in its cache.
std::string Debuginfod::find_file(const MappedFile& file, std::uint32_t wanted) {
  if (!names_a_server() || !start()) return {};
  name_ = printable(file.path.substr(file.path.rfind('/') + 1));
  bytes_ = 0;
  last_news_ = last_shown_ = Clock::now();
  thread_local Debuginfod* current = nullptr;
  current = this;
  library_->set_progress(client_, [](debuginfod_client* /*client*/, long bytes, long size) {
    return current->should_go_on(bytes, size) ? 0 : 1;
  });
  const auto find =
      wanted == PERFHOST_BUILD_PROGRAM ? library_->find_program : library_->find_debug;
  char* found = nullptr;
  const int result = find(client_, reinterpret_cast<const unsigned char*>(file.build_id.data()),
                          static_cast<int>(file.build_id.size()), &found);
  const std::unique_ptr<char, decltype(&std::free)> path(found, &std::free);
  if (std::exchange(has_shown_, false)) std::fputs("\r\033[K", stderr);
  if (result >= 0) {
    close(result);
    return path.get();
  }
  if (Clock::now() - last_news_ >= patience_) {
    give_up(fmt::format("no server answered for {} s (see DEBUGINFOD_TIMEOUT)", patience_.count()));
  } else if (result != -ENOENT) {
    give_up(std::strerror(-result));
  }
  return {};
}

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::symbol_source<perfhost::Debuginfod>(
    "debuginfod", "Programs and debug files from debuginfod servers",
    "program,library,kernel,$DEBUGINFOD_URLS"))
