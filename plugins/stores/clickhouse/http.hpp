#pragma once

#include <curl/curl.h>

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "address.hpp"

namespace perfhost::stores::clickhouse {

using Parameters = std::map<std::string, std::string>;

struct Request {
  Parameters parameters = {};
  std::string_view body = {};
  bool is_gzipped = false;
  const char* form_file = nullptr;  // If set, the body is a file of that name in a form.
  bool may_be_repeated = true;
  std::chrono::milliseconds usual_timeout = std::chrono::minutes(30);
};

// The server has answered, with an error.
class Refusal : public Error {
 public:
  using Error::Error;
};

// Talks to a server directly, with the credentials of the environment.
class HttpClient {
 public:
  // Throws if a file that the environment names cannot be read.
  explicit HttpClient(const StoreAccess& access);

  // The body of the answer. Throws unless that is whole, and a success.
  std::string post(const Address& address, const Request& request);

 private:
  void set_access(const Request& request, const std::string& password);
  std::string url_of(const Address& address, const Parameters& parameters) const;

  const StoreAccess& access_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace perfhost::stores::clickhouse
