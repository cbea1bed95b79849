#include "http.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/printable.hpp"

namespace perfhost::stores::clickhouse {

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The file is read each time, so that the password can change under an agent that runs.
std::string current_password() {
  const auto path = variable("CLICKHOUSE_PASSWORD_FILE");
  if (path.empty()) return variable("CLICKHOUSE_PASSWORD");
  std::array<char, 4096> start{};
  std::ifstream file(path);
  file.read(start.data(), start.size() - 1);
  // The path is not shown, in case it is the password.
  if (!file.is_open() || file.bad())
    throw Error(fmt::format("cannot read CLICKHOUSE_PASSWORD_FILE: {}", std::strerror(errno)));
  return {start.data(), std::strcspn(start.data(), "\r\n")};
}

std::size_t keep_bytes(const char* bytes, std::size_t /*one*/, std::size_t count, void* kept) {
  const auto status = guarded([&] { static_cast<std::string*>(kept)->append(bytes, count); });
  return status.code == 0 ? count : 0;
}

int ask_whether_cancelled(void* access, curl_off_t /*unused*/, curl_off_t /*unused*/,
                          curl_off_t /*unused*/, curl_off_t /*unused*/) {
  return static_cast<const StoreAccess*>(access)->is_cancelled() ? 1 : 0;
}

std::string refusal_text(long status, std::string answer, const std::string& password) {
  // 18.16 sends a wrong password's error as 401, and later versions as 403 with code 516.
  if (status == 401 || answer.starts_with("Code: 516")) {
    return "the server refuses the user or the password: see CLICKHOUSE_USER, and "
           "CLICKHOUSE_PASSWORD or CLICKHOUSE_PASSWORD_FILE";
  }
  if (!answer.starts_with("Code: "))
    return fmt::format("the answer has the HTTP status {}, and is not from ClickHouse", status);
  if (answer.starts_with("Code: 279")) answer.insert(0, "a shard does not answer. ");
  if (!password.empty()) boost::replace_all(answer, password, "...");
  boost::replace_all(answer, "e.displayText() = ", "");
  boost::replace_all(answer, "DB::Exception: ", "");
  boost::replace_all(answer, "\n", " ");
  constexpr std::size_t longest = 600;
  answer.resize(std::min({answer.size(), answer.find(", e.what() = "), longest}));
  return printable(answer.substr(0, answer.find_last_not_of(' ') + 1));
}

}  // namespace

HttpClient::HttpClient(const StoreAccess& access) : access_(access) {
  if (!handle_) throw Error("libcurl did not start");
  current_password();
}

std::string HttpClient::post(const Address& address, const Request& request) {
  CURL* handle = handle_.get();
  curl_easy_reset(handle);
  const auto password = current_password();
  set_access(request, password);
  curl_easy_setopt(handle, CURLOPT_URL, url_of(address, request.parameters).c_str());

  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  if (request.is_gzipped) curl_slist_append(headers.get(), "Content-Encoding: gzip");
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  const std::unique_ptr<curl_mime, void (*)(curl_mime*)> form(curl_mime_init(handle),
                                                              curl_mime_free);
  if (request.form_file != nullptr) {
    curl_mimepart* part = curl_mime_addpart(form.get());
    curl_mime_name(part, request.form_file);
    curl_mime_filename(part, request.form_file);
    curl_mime_data(part, request.body.data(), request.body.size());
    curl_easy_setopt(handle, CURLOPT_MIMEPOST, form.get());
  } else {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.data());
  }

  std::string answer;
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_bytes);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &answer);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, cause.data());
  const CURLcode outcome = curl_easy_perform(handle);
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_reset(handle);

  const auto name = address.name() + ": ";
  if (status >= 300) throw Refusal(name + refusal_text(status, std::move(answer), password));
  if (outcome == CURLE_OK) return answer;
  if (outcome == CURLE_ABORTED_BY_CALLBACK) throw Error(name + "the request was cancelled");
  throw Error(name + printable(cause.front() != '\0' ? cause.data() : curl_easy_strerror(outcome)) +
              (outcome == CURLE_PEER_FAILED_VERIFICATION
                   ? " (CLICKHOUSE_CA_FILE may name an authority of your own)"
                   : ""));
}

// libcurl verifies the certificate and its name, and follows no redirect, unless it is told to.
void HttpClient::set_access(const Request& request, const std::string& password) {
  CURL* handle = handle_.get();
  const auto user = variable("CLICKHOUSE_USER");
  if (!user.empty() || !password.empty()) {
    curl_easy_setopt(handle, CURLOPT_USERNAME, user.empty() ? "default" : user.c_str());
    curl_easy_setopt(handle, CURLOPT_PASSWORD, password.c_str());
  }
  if (const auto authority = variable("CLICKHOUSE_CA_FILE"); !authority.empty())
    curl_easy_setopt(handle, CURLOPT_CAINFO, authority.c_str());
  curl_easy_setopt(handle, CURLOPT_PROXY, "");  // That of $http_proxy would see the password.
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "perfhost");
  // If a connection that was used before breaks, libcurl sends the request again.
  curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, request.may_be_repeated ? 0L : 1L);

  const auto timeout = access_.timeout.count() != 0 ? access_.timeout : request.usual_timeout;
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, ask_whether_cancelled);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &access_);
}

std::string HttpClient::url_of(const Address& address, const Parameters& parameters) const {
  auto url = (address.is_secure ? "https://" : "http://") + address.server() + "/";
  for (const auto& [name, value] : parameters) {
    const std::unique_ptr<char, void (*)(void*)> escaped(
        curl_easy_escape(handle_.get(), value.c_str(), 0), curl_free);
    if (!escaped) throw std::bad_alloc();
    url +=
        fmt::format("{}{}={}", name == parameters.begin()->first ? '?' : '&', name, escaped.get());
  }
  return url;
}

}  // namespace perfhost::stores::clickhouse
