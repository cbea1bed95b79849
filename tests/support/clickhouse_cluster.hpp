// Real ClickHouse servers on loopback. config/install-clickhouse provides the program.
#pragma once

#include <sys/types.h>

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

namespace perfhost::test {

// Runs a program that ends with this process, if not before.
pid_t start_server(std::vector<std::string> words);

// A port of 127.0.0.1 that the kernel gives to nobody else. A server with SO_REUSEADDR can listen
// on it, and while none does, it refuses connections.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort();

  int number() const { return number_; }
  bool accepts() const;

 private:
  int socket_;
  int number_;
};

// The servers are the shards of the cluster "fleet", and have no Keeper.
class ClickHouseCluster {
 public:
  static bool is_installed();
  static constexpr auto absence = "Debian's ClickHouse is not installed";

  // Server N keeps its files in FOLDER/node-N.
  explicit ClickHouseCluster(std::filesystem::path folder, std::size_t shards = 2);
  ClickHouseCluster(const ClickHouseCluster&) = delete;
  ClickHouseCluster& operator=(const ClickHouseCluster&) = delete;
  ~ClickHouseCluster();

  int http_port(std::size_t node = 0) const { return nodes_.at(node).http.number(); }
  int tcp_port(std::size_t node = 0) const { return nodes_.at(node).tcp.number(); }
  std::string url(std::size_t node = 0, const std::string& database = "profiles") const;
  // The command that makes a store at url(0, database), over all the shards.
  std::string create_command(const std::string& database = "profiles") const;
  // A command that prints the answer, with tabs between the cells.
  std::string query_command(const std::string& statement, std::size_t node = 0) const;

  void kill(std::size_t node);
  void start(std::size_t node);        // Again, with its data and its ports.
  void pause(std::size_t node) const;  // It takes connections, and answers once it is resumed.
  void resume(std::size_t node) const;

 private:
  struct Node {
    ReservedPort http;
    ReservedPort tcp;
    pid_t process = 0;
  };

  void launch(std::size_t node);
  void await(std::size_t node);

  std::filesystem::path folder_;
  std::deque<Node> nodes_;
};

}  // namespace perfhost::test
