#include "servers.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <perfhost/suggest.hpp>
#include <set>

#include "support/printable.hpp"

namespace perfhost::stores::clickhouse {

Servers::Servers(Database& database, std::string cluster, const std::vector<std::string>& nodes)
    : database_(database), cluster_(std::move(cluster)) {
  if (cluster_.empty()) return;
  if (!has_only(cluster_, "_-")) throw UsageError("a cluster's name has letters, digits, _ and -");
  std::set<std::string> clusters;
  std::set<std::string> hosts{database.address().bare_host()};
  std::size_t count = 0;
  for (auto rows = database.select(
           "SELECT cluster, toUInt64(replica_num), [host_name, host_address] FROM system.clusters");
       rows.has_more();) {
    const bool is_ours = *clusters.insert(printable(rows.text())).first == cluster_;
    const std::uint64_t replica = rows.number();
    const auto names = rows.texts();
    if (!is_ours) continue;
    ++count;
    has_replicas_ |= replica > 1;
    hosts.insert(names.begin(), names.end());
  }
  if (count == 0)
    throw Error(unknown_name_message("cluster", cluster_, {clusters.begin(), clusters.end()}));
  for (const auto& node : nodes) {
    nodes_.push_back(database.address());
    nodes_.back().set_server(node);
    // The list is kept in the database, and each of them is sent the password.
    if (!hosts.contains(nodes_.back().bare_host()))
      throw Error(fmt::format("{} is no host of the cluster {}", nodes_.back().host, cluster_));
  }
  if (const std::set distinct(nodes.begin(), nodes.end());
      !nodes.empty() && distinct.size() != count) {
    throw Error(fmt::format(
        "the cluster {} has {} servers, not {}: run 'perfhost store create' with a --node for each",
        cluster_, count, distinct.size()));
  }
}

std::string Servers::own_table(std::string_view name) const {
  return fmt::format("{}{}", name, cluster_.empty() ? "" : "_local");
}

void Servers::execute(const std::string& start, const std::string& rest,
                      const Parameters& parameters) {
  const auto plain = start + " " + rest;
  if (cluster_.empty()) return database_.execute(plain, database_.address(), parameters);
  for (const auto& node : nodes_) database_.execute(plain, node, parameters);
  if (!nodes_.empty()) return;
  try {
    database_.execute(fmt::format("{} ON CLUSTER `{}` {}", start, cluster_, rest),
                      database_.address(), parameters);
  } catch (const Refusal& refusal) {
    const auto says = [&](const char* words) { return boost::icontains(refusal.what(), words); };
    if (!says("DDL background thread is not") && !says("no ZooKeeper configuration") &&
        !says("no DistributedDDL configuration"))
      throw;
    throw Error(
        fmt::format("the cluster {} has no Keeper to pass statements on: give a --node "
                    "for each of its servers",
                    cluster_));
  }
}

}  // namespace perfhost::stores::clickhouse
