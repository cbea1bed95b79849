// Written on the SDK alone.
#include <perfhost/command.hpp>
#include <perfhost/suggest.hpp>

#include "listing.hpp"
#include "upkeep.hpp"

namespace perfhost::store_command {
namespace {

class StoreCommand {
 public:
  static constexpr auto examples =
      "perfhost store add profiles.db perf.data\nperfhost store list profiles.db";
  static constexpr auto arguments = "create|add|list|retention|prune STORE [ARGUMENT...]";

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty())
      throw UsageError("store needs one of create, add, list, retention and prune");
    // It is not shown, since a URL may hold a password.
    if (invocation.arguments.front().find(':') != std::string::npos)
      throw UsageError("the action comes before the store, as in 'perfhost store list STORE'");
    throw UsageError(unknown_name_message("action", invocation.arguments.front(),
                                          {"create", "add", "list", "retention", "prune"}));
  }
};

}  // namespace
}  // namespace perfhost::store_command

PERFHOST_PLUGIN(perfhost::command<perfhost::store_command::StoreCommand>(
                    "store", "Keep the profiles of many machines in SQLite or ClickHouse"),
                perfhost::command<perfhost::store_command::CreateCommand>(
                    "store create",
                    "Make the tables of a store, in a file, on a server or on a cluster"),
                perfhost::command<perfhost::store_command::ListCommand>(
                    "store list", "Show the services of a store, with their times, and its labels"),
                perfhost::command<perfhost::store_command::RetentionCommand>(
                    "store retention", "Show or set how many days a store keeps"),
                perfhost::command<perfhost::store_command::PruneCommand>(
                    "store prune", "Remove the windows that are older than a store keeps"))
