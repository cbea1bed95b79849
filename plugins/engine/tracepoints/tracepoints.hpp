#pragma once

#include <functional>
#include <memory>

#include "engine/tracepoints/tracepoint.hpp"
#include "engine/tracepoints/tracing_data.hpp"

namespace perfhost::tracepoints {

struct KernelFunction {
  std::string name;  // Empty if it is unknown.
  std::uint64_t start = 0;
};

// The tracepoints of a recording. Each format is parsed when it is first asked for. libtraceevent
// has global state, so all objects of this class are for one thread.
class Tracepoints {
 public:
  using FindFunction = std::function<KernelFunction(std::uint64_t address)>;

  explicit Tracepoints(TracingData data, FindFunction find_function = {});
  Tracepoints(const Tracepoints&) = delete;
  Tracepoints& operator=(const Tracepoints&) = delete;
  ~Tracepoints();

  // Null if its format is missing or damaged.
  const Tracepoint* find(std::uint64_t id);

  // As the kernel prints the payload, or a note that it is damaged. Valid until the next call.
  std::string_view text(const Tracepoint& tracepoint, std::string_view payload);
  // The same for a terminal.
  std::string_view printable_text(const Tracepoint& tracepoint, std::string_view payload);
  std::uint64_t damaged_payloads() const { return damaged_payloads_; }  // That `text` has met.

 private:
  class Library;

  TracingData data_;
  FindFunction find_function_;
  std::unique_ptr<Library> library_;
  std::map<std::uint64_t, std::optional<Tracepoint>> parsed_;
  std::uint64_t damaged_payloads_ = 0;
  std::string shown_;
};

}  // namespace perfhost::tracepoints
