#include "support/clickhouse_cluster.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

namespace perfhost::test {

namespace {

constexpr auto clickhouse_server = BUILD_FOLDER "/clickhouse/clickhouse-server";
constexpr auto run_clickhouse = SOURCE_FOLDER "/tests/support/run-clickhouse";

sockaddr_in loopback_at(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

}  // namespace

pid_t start_server(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(arguments.front(), arguments.data());
    _exit(127);
  }
  return process;
}

ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int yes = 1;
  auto address = loopback_at(0);
  socklen_t size = sizeof(address);
  if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) != 0 ||
      bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
  number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() { close(socket_); }

bool ReservedPort::accepts() const {
  const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const auto address = loopback_at(number_);
  const int status = connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof(address));
  close(client);
  return status == 0;
}

bool ClickHouseCluster::is_installed() { return std::filesystem::exists(clickhouse_server); }

ClickHouseCluster::ClickHouseCluster(std::filesystem::path folder, std::size_t shards)
    : folder_(std::move(folder)), nodes_(shards) {
  for (std::size_t node = 0; node < shards; ++node) launch(node);
  for (std::size_t node = 0; node < shards; ++node) await(node);
}

ClickHouseCluster::~ClickHouseCluster() {
  for (std::size_t node = 0; node < nodes_.size(); ++node) kill(node);
}

std::string ClickHouseCluster::url(std::size_t node, const std::string& database) const {
  return fmt::format("clickhouse://127.0.0.1:{}/{}", http_port(node), database);
}

std::string ClickHouseCluster::create_command(const std::string& database) const {
  auto command = "perfhost store create " + url(0, database) + " --cluster fleet";
  for (std::size_t node = 0; node < nodes_.size(); ++node)
    command += " --node " + url(node, database);
  return command;
}

std::string ClickHouseCluster::query_command(const std::string& statement, std::size_t node) const {
  std::string quoted;
  for (const char letter : statement) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return fmt::format(
      "curl -sS --noproxy '*' --fail-with-body --data-binary '{}' http://127.0.0.1:{}/", quoted,
      http_port(node));
}

void ClickHouseCluster::kill(std::size_t node) {
  const pid_t process = std::exchange(nodes_.at(node).process, 0);
  if (process == 0) return;
  ::kill(process, SIGKILL);
  waitpid(process, nullptr, 0);
}

void ClickHouseCluster::start(std::size_t node) {
  launch(node);
  await(node);
}

void ClickHouseCluster::pause(std::size_t node) const {
  const pid_t process = nodes_.at(node).process;
  if (process != 0 && ::kill(process, SIGSTOP) == 0) waitpid(process, nullptr, WUNTRACED);
}

void ClickHouseCluster::resume(std::size_t node) const {
  if (const pid_t process = nodes_.at(node).process) ::kill(process, SIGCONT);
}

void ClickHouseCluster::launch(std::size_t node) {
  std::vector<std::string> words{run_clickhouse, clickhouse_server,
                                 folder_ / fmt::format("node-{}", node),
                                 std::to_string(http_port(node)), std::to_string(tcp_port(node))};
  for (const auto& each : nodes_) words.push_back(std::to_string(each.tcp.number()));
  nodes_.at(node).process = start_server(std::move(words));
}

void ClickHouseCluster::await(std::size_t node) {
  auto& [http, tcp, process] = nodes_.at(node);
  while (!http.accepts() || !tcp.accepts()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (waitpid(process, nullptr, WNOHANG) == 0) continue;
    process = 0;
    std::ostringstream said;
    for (const auto* name : {"log", "output"})
      said << std::ifstream(folder_ / fmt::format("node-{}", node) / name).rdbuf();
    throw std::runtime_error("ClickHouse did not start: " + said.str());
  }
}

}  // namespace perfhost::test
