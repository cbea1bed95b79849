#pragma once

#include <perfhost/format.hpp>

#include "database.hpp"

namespace perfhost::sql {

class RecordingRows;

// All of a database format but the connection. One transaction holds the whole export.
class SqlFormat {
 public:
  static constexpr auto abilities =
      PERFHOST_FORMAT_OWN_DESTINATION | PERFHOST_FORMAT_MANY_RECORDINGS;

  explicit SqlFormat(std::unique_ptr<Database> database);
  ~SqlFormat();

  void begin(const Profile& profile);
  void write(const Samples& samples);
  void end();
  void finish();

 private:
  std::unique_ptr<Database> database_;
  std::unique_ptr<RecordingRows> rows_;
};

template <typename Connection>
struct SqlFormatOver : SqlFormat {
  explicit SqlFormatOver(const Output& output) : SqlFormat(std::make_unique<Connection>(output)) {}
};

}  // namespace perfhost::sql
