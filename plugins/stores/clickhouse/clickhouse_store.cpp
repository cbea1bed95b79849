// A store in ClickHouse, over HTTP or HTTPS. The same statements serve 18.16 and today's versions.
#include "reading.hpp"
#include "upkeep.hpp"
#include "writer.hpp"

namespace perfhost::stores::clickhouse {
namespace {

class ClickHouseStore {
 public:
  explicit ClickHouseStore(const StoreAccess& access) : database_(access) {}

  void create(const StoreLayout& layout) { create_store(database_, layout); }
  WindowOutcome write(const Window& window) { return writer_.write(window); }
  StoredProfile read(const StoreSelection& selection) { return read_sums(database_, selection); }

  std::vector<SeriesSummary> list(const StoreSelection& selection) {
    return list_series(database_, selection);
  }

  StoreStatus status() {
    const auto settings = database_.open();
    return {settings.retention_days, bytes_on_disk(database_, settings)};
  }

  void set_retention(std::uint32_t days) {
    database_.write_settings(database_.open(), {{"retention_days", std::to_string(days)}});
  }

  void prune() { prune_store(database_); }

 private:
  Database database_;
  Writer writer_{database_};
};

}  // namespace
}  // namespace perfhost::stores::clickhouse

PERFHOST_PLUGIN(perfhost::store<perfhost::stores::clickhouse::ClickHouseStore>(
    "clickhouse,clickhouses", "Profiles in ClickHouse, named as clickhouse://HOST:PORT/DATABASE"))
