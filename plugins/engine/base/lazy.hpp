#pragma once

#include <functional>
#include <mutex>
#include <optional>

namespace perfhost {

// A value that the first thread to ask for it makes, while any others wait.
template <typename Value>
class Lazy {
 public:
  explicit Lazy(std::function<Value()> make) : make_(std::move(make)) {}

  Value& get() const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(make_());
    return *value_;
  }

 private:
  std::function<Value()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace perfhost
