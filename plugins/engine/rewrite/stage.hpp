#pragma once

#include <cstdint>
#include <string_view>

#include "abi/records.hpp"

namespace perfhost::rewrite {

// A record on its way to the output, in the recording's byte order. Its bytes live for the call.
struct Item {
  kernel::Record record;
  std::uint64_t time = 0;   // Known only in time order, and only for the kernel's records.
  std::string_view trace;   // The data that follows an AUXTRACE record.
  bool is_decoded = false;  // It is a sample that was made from that.
};

// One step between the input and the output. It may drop, replace or add records.
class Stage {
 public:
  virtual ~Stage() = default;

  // If any stage does, all get the kernel's records by time. Those of the recording tool then come
  // as they are read, which is earlier, and there are no round marks.
  virtual bool needs_time_order() const { return false; }

  virtual void take(const Item& item) = 0;
  // Called once the stages before it have finished.
  virtual void finish() {}

  void send_to(Stage& next) { next_ = &next; }

 protected:
  void pass(const Item& item) { next_->take(item); }

 private:
  Stage* next_ = nullptr;
};

}  // namespace perfhost::rewrite
