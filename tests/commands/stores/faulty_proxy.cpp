#include "faulty_proxy.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace perfhost::test {

namespace {

sockaddr_in on_loopback(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

bool receive_more(int peer, std::string& bytes) {
  std::array<char, 16384> buffer{};
  const ssize_t count = recv(peer, buffer.data(), buffer.size(), 0);
  if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

// With a header that has the server close the connection after its reply.
std::string receive_request(int client) {
  constexpr std::string_view length_header = "Content-Length: ";
  std::string request;
  while (receive_more(client, request)) {
    const std::size_t end = request.find("\r\n\r\n");
    if (end == std::string::npos) continue;
    const auto length =
        std::stoul(request.substr(request.find(length_header) + length_header.size()));
    if (request.size() >= end + 4 + length) return request.insert(end, "\r\nConnection: close");
  }
  return {};
}

}  // namespace

FaultyProxy::FaultyProxy(int server_port)
    : server_port_(server_port), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  auto address = on_loopback(0);
  socklen_t size = sizeof(address);
  if (bind(listener_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      listen(listener_, 8) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen");
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] {
    for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      serve(client);
      close(client);
    }
  });
}

FaultyProxy::~FaultyProxy() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::string FaultyProxy::url() const {
  return "clickhouse://127.0.0.1:" + std::to_string(port_) + "/profiles";
}

void FaultyProxy::mishandle(std::string text, Fault fault) {
  const std::scoped_lock lock(mutex_);
  trigger_ = std::move(text);
  fault_ = fault;
}

void FaultyProxy::release() {
  const std::scoped_lock lock(mutex_);
  if (!held_.empty()) pass_on(std::exchange(held_, {}));
}

void FaultyProxy::serve(int client) {
  const auto request = receive_request(client);
  if (request.empty()) return;
  const std::scoped_lock lock(mutex_);
  const bool is_faulty = !trigger_.empty() && request.find(trigger_) != std::string::npos;
  const auto has = [&](Fault fault) { return is_faulty && fault_ == fault; };
  if (is_faulty) trigger_.clear();
  if (has(Fault::holds_request)) {
    held_ = request;
    return;
  }
  if (has(Fault::repeats_request)) pass_on(request);
  auto reply = pass_on(request, has(Fault::cuts_request));
  if (has(Fault::loses_reply) || has(Fault::cuts_request)) return;
  if (has(Fault::cuts_reply)) reply.resize(reply.size() - 40);
  send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
}

std::string FaultyProxy::pass_on(const std::string& request, bool is_cut) const {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const auto address = on_loopback(server_port_);
  std::string reply;
  if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
    send(server, request.data(), request.size() - (is_cut ? 30 : 0), MSG_NOSIGNAL);
    if (is_cut) shutdown(server, SHUT_WR);
    while (receive_more(server, reply)) {
    }
  }
  close(server);
  return reply;
}

}  // namespace perfhost::test
