#include "upkeep.hpp"

#include <fmt/format.h>

#include <perfhost/printer.hpp>

namespace perfhost::store_command {

namespace {

std::uint32_t parse_retention(std::string_view text) {
  if (text == "forever") return 0;
  constexpr std::uint32_t most_days = 36'500;
  const auto digits = text.ends_with('d') ? text.substr(0, text.size() - 1) : text;
  std::uint32_t days = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), days);
  if (error != std::errc() || end != digits.data() + digits.size() || days == 0 || days > most_days)
    throw UsageError(fmt::format("expected from 1 to {} days, or 'forever'", most_days));
  return days;
}

// What these actions do is to the whole store.
StoreAccess whole_store(const Invocation& invocation, std::size_t most_arguments = 1) {
  const auto& location = store_argument(invocation, most_arguments);
  if (location.find('?') != std::string::npos)
    throw UsageError("this takes a whole store: leave out the '?' and what follows it");
  return {invocation.host, location};
}

}  // namespace

const std::string& store_argument(const Invocation& invocation, std::size_t most_arguments) {
  if (invocation.arguments.empty())
    throw UsageError("name a store, such as profiles.db or clickhouse://HOST:8123/DATABASE");
  if (invocation.arguments.size() > most_arguments) throw UsageError("too many arguments");
  return invocation.arguments.front();
}

std::string retention_text(std::uint32_t days) {
  if (days == 0) return "forever";
  return fmt::format("{} day{}", days, days == 1 ? "" : "s");
}

void CreateCommand::declare(Options& options) {
  options.value("cluster", layout_.cluster, "NAME",
                "Spread the store over the shards of this ClickHouse cluster");
  options.value("node", layout_.nodes, "URL",
                "A server of a cluster that has no Keeper. Give the option once for each");
  options.on_value("retention", "DAYS",
                   fmt::format("How many days to keep, or 'forever' (default: {})",
                               std::uint32_t{PERFHOST_DEFAULT_RETENTION_DAYS}),
                   [this](std::string_view text) { retention_days_ = parse_retention(text); });
}

int CreateCommand::run(const Invocation& invocation) const {
  if (layout_.cluster.empty() && !layout_.nodes.empty()) throw UsageError("--node needs --cluster");
  Store store(whole_store(invocation));
  store.create(layout_);
  if (retention_days_) store.set_retention(*retention_days_);
  return 0;
}

int RetentionCommand::run(const Invocation& invocation) {
  Store store(whole_store(invocation, 2));
  if (invocation.arguments.size() == 2) {
    store.set_retention(parse_retention(invocation.arguments.back()));
  } else {
    write_stdout(retention_text(store.status().retention_days) + "\n");
    flush_stdout();
  }
  return 0;
}

int PruneCommand::run(const Invocation& invocation) {
  Store(whole_store(invocation)).prune();
  return 0;
}

}  // namespace perfhost::store_command
