#include "sql_format.hpp"

#include "recording_rows.hpp"
#include "schema.hpp"

namespace perfhost::sql {

SqlFormat::SqlFormat(std::unique_ptr<Database> database) : database_(std::move(database)) {
  prepare_schema(*database_);
}

SqlFormat::~SqlFormat() = default;

void SqlFormat::begin(const Profile& profile) {
  database_->protect(std::stoul(std::string(profile.fact("mode")), nullptr, 8));
  rows_ = std::make_unique<RecordingRows>(*database_, profile);
}

void SqlFormat::write(const Samples& samples) { rows_->write(samples); }

void SqlFormat::end() { std::exchange(rows_, nullptr)->end(); }

void SqlFormat::finish() { database_->execute("COMMIT"); }

}  // namespace perfhost::sql
