#pragma once

#include <atomic>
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
    if (auto* made = made_.load(std::memory_order_acquire)) return *made;
    const std::scoped_lock lock(mutex_);
    auto& value = value_ ? *value_ : value_.emplace(make_());
    made_.store(&value, std::memory_order_release);
    return value;
  }

 private:
  std::function<Value()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
  mutable std::atomic<Value*> made_ = nullptr;
};

}  // namespace perfhost
