#include "engine/symbols/debuginfod.hpp"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "os/file_descriptor.hpp"
#include "engine/symbols/printable.hpp"

namespace perfhost::symbols {

using namespace std::chrono_literals;

// With libcurl and its own libraries it takes longer to load than a small report takes to run, so
// it is loaded only when a file is missing.
struct Debuginfod::Library {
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

std::shared_ptr<Debuginfod> Debuginfod::from_environment(const Host& host, bool shows_progress) {
  const char* urls = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (urls == nullptr || urls[std::strspn(urls, " ")] == '\0') return nullptr;
  return std::make_shared<Debuginfod>(host, shows_progress && isatty(STDERR_FILENO) != 0);
}

Debuginfod::Debuginfod(const Host& host, bool shows_progress)
    : host_(host), shows_progress_(shows_progress) {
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
  library_ = std::make_unique<Library>(handle);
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
std::string Debuginfod::fetch(Kind kind, std::string_view build_id, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!start()) return {};
  name_ = printable(name);
  bytes_ = 0;
  last_news_ = last_shown_ = Clock::now();
  thread_local Debuginfod* current = nullptr;
  current = this;
  library_->set_progress(client_, [](debuginfod_client* /*client*/, long bytes, long size) {
    return current->should_go_on(bytes, size) ? 0 : 1;
  });
  char* found = nullptr;
  const int result = (kind == Kind::program ? library_->find_program : library_->find_debug)(
      client_, reinterpret_cast<const unsigned char*>(build_id.data()),
      static_cast<int>(build_id.size()), &found);
  const kernel::FileDescriptor file(result);
  const std::unique_ptr<char, decltype(&std::free)> path(found, &std::free);
  if (std::exchange(has_shown_, false)) std::fputs("\r\033[K", stderr);
  if (file) return path.get();
  if (Clock::now() - last_news_ >= patience_) {
    give_up(fmt::format("no server answered for {} s (see DEBUGINFOD_TIMEOUT)", patience_.count()));
  } else if (result != -ENOENT) {
    give_up(std::strerror(-result));
  }
  return {};
}

}  // namespace perfhost::symbols
