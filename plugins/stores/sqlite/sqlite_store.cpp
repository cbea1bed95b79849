// A store in one file. Each call opens it anew, so the file may be moved away or replaced.
#include <filesystem>

#include "reading.hpp"
#include "stores/common/schema.hpp"
#include "tables.hpp"
#include "writing.hpp"

namespace perfhost::stores::sqlite {
namespace {

class SqliteStore {
 public:
  explicit SqliteStore(const StoreAccess& access) : access_(access) {
    if (access.location.empty()) throw UsageError("the name of the file is empty");
    // It is not shown, since a URL may hold a password.
    if (const auto colon = access.location.find(":/");
        colon < access.location.find('/') || access.location.find("://") != std::string::npos)
      throw UsageError("expected the path of a file, not a URL");
  }

  void create(const StoreLayout& layout) const {
    if (!layout.cluster.empty() || !layout.nodes.empty())
      throw UsageError("a store in a file has no cluster");
    make_file();
    const Connection connection(access_);
    begin_creating(connection);
    connection.execute("COMMIT");
  }

  WindowOutcome write(const Window& window) const {
    make_file();
    const Connection connection(access_);
    begin_creating(connection);
    const auto outcome = write_window(connection, window);
    connection.execute("COMMIT");
    return outcome;
  }

  StoredProfile read(const StoreSelection& selection) const {
    const Connection connection(access_);
    begin_reading(connection);
    return read_sums(connection, selection);
  }

  std::vector<SeriesSummary> list(const StoreSelection& selection) const {
    const Connection connection(access_);
    begin_reading(connection);
    return list_series(connection, selection);
  }

  StoreStatus status() const {
    const Connection connection(access_);
    begin_reading(connection);
    return {retention_days(connection),
            connection.number("PRAGMA page_count") * connection.number("PRAGMA page_size")};
  }

  void set_retention(std::uint32_t days) const {
    const Connection connection(access_);
    begin_changing(connection);
    set_retention_days(connection, days);
    connection.execute("COMMIT");
  }

  void prune() const {
    const Connection connection(access_);
    begin_changing(connection);
    remove_before(connection, oldest_kept(retention_days(connection)));
    connection.execute("COMMIT");
  }

 private:
  // SQLite would make one that everybody can read.
  void make_file() const {
    if (!std::filesystem::exists(access_.location))
      access_.host.write_file(access_.location, {}, 0600, PERFHOST_EARLIER_CONTINUED);
  }

  const StoreAccess& access_;
};

}  // namespace
}  // namespace perfhost::stores::sqlite

PERFHOST_PLUGIN(perfhost::store<perfhost::stores::sqlite::SqliteStore>(
    "sqlite", "Profiles in an SQLite file, named by its path"))
