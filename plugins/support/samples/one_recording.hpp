#pragma once

#include <memory>
#include <perfhost/format.hpp>

namespace perfhost::samples {

// Makes a format of a class that lives for one recording. Its members are a constructor from the
// Output and the Profile, write(Samples) and end().
template <typename Writer, std::uint32_t Abilities = 0>
class OneRecording {
 public:
  static constexpr auto abilities = Abilities;

  explicit OneRecording(const Output& output) : output_(output) {}

  void begin(const Profile& profile) { writer_ = std::make_unique<Writer>(output_, profile); }
  void write(const Samples& samples) { writer_->write(samples); }
  void end() { writer_->end(); }

 private:
  Output output_;
  std::unique_ptr<Writer> writer_;
};

}  // namespace perfhost::samples
