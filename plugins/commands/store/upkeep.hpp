// The actions that make a store and keep it small.
#pragma once

#include <optional>
#include <perfhost/command.hpp>
#include <perfhost/store.hpp>

namespace perfhost::store_command {

// The first argument. Throws UsageError if there is none, or more than `most_arguments`.
const std::string& store_argument(const Invocation& invocation, std::size_t most_arguments = 1);

// "30 days" or "forever".
std::string retention_text(std::uint32_t days);

class CreateCommand {
 public:
  static constexpr auto examples =
      "perfhost store create clickhouse://db:8123/profiles --cluster fleet --retention 14";
  static constexpr auto arguments = "STORE";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options);
  int run(const Invocation& invocation) const;

 private:
  StoreLayout layout_;
  std::optional<std::uint32_t> retention_days_;
};

class RetentionCommand {
 public:
  static constexpr auto examples = "perfhost store retention profiles.db 90";
  static constexpr auto arguments = "STORE [DAYS|forever]";

  static int run(const Invocation& invocation);
};

class PruneCommand {
 public:
  static constexpr auto examples = "perfhost store prune profiles.db";
  static constexpr auto arguments = "STORE";

  static int run(const Invocation& invocation);
};

}  // namespace perfhost::store_command
