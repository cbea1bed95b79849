#pragma once

#include "database.hpp"

namespace perfhost::stores::clickhouse {

// The one server of a store, or all those of its cluster.
class Servers {
 public:
  // Throws unless the server knows that cluster, and `nodes` is empty or lists its servers.
  Servers(Database& database, std::string cluster, const std::vector<std::string>& nodes);

  const std::string& cluster() const { return cluster_; }
  bool has_replicas() const { return has_replicas_; }

  // The table that holds a server's own rows.
  std::string own_table(std::string_view name) const;

  // A statement in two parts, between which ON CLUSTER belongs.
  void execute(const std::string& start, const std::string& rest = {},
               const Parameters& parameters = {});

 private:
  Database& database_;
  std::string cluster_;
  std::vector<Address> nodes_;
  bool has_replicas_ = false;
};

}  // namespace perfhost::stores::clickhouse
