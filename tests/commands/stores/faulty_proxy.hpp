#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace perfhost::test {

// Passes HTTP requests on to a port of loopback, and mishandles one of them.
class FaultyProxy {
 public:
  enum class Fault : std::uint8_t {
    loses_reply,
    cuts_request,   // The server gets it without its end.
    holds_request,  // The client is cut off, and the server gets it only at release().
    repeats_request,
    cuts_reply
  };

  explicit FaultyProxy(int server_port);
  FaultyProxy(const FaultyProxy&) = delete;
  FaultyProxy& operator=(const FaultyProxy&) = delete;
  ~FaultyProxy();

  std::string url() const;

  // For the next request that has this text.
  void mishandle(std::string text, Fault fault);
  void release();

 private:
  void serve(int client);
  std::string pass_on(const std::string& request, bool is_cut = false) const;

  int server_port_;
  int listener_;
  int port_;
  std::mutex mutex_;
  std::string trigger_;
  Fault fault_{};
  std::string held_;
  std::thread thread_;
};

}  // namespace perfhost::test
