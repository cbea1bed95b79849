#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <perfhost/store.hpp>
#include <string>

namespace perfhost::stores::clickhouse {

inline bool has_only(std::string_view text, std::string_view beside_letters_and_digits) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return (letter < 128 && std::isalnum(letter) != 0) ||
           beside_letters_and_digits.find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

// clickhouse://HOST[:PORT]/DATABASE, or clickhouses:// for HTTPS.
struct Address {
  // Throws UsageError, which shows none of the text: a mistake in it may be a password.
  explicit Address(std::string_view text) {
    const auto scheme = scheme_of(text);
    if (scheme != "clickhouse" && scheme != "clickhouses")
      throw UsageError("a URL starts with clickhouse://, or with clickhouses:// for HTTPS");
    is_secure = scheme == "clickhouses";
    text.remove_prefix(scheme.size() + std::string_view("://").size());
    if (text.find_first_of("@?") != std::string_view::npos) {
      throw UsageError(
          "a URL takes no user, password or parameter: set CLICKHOUSE_USER, and "
          "CLICKHOUSE_PASSWORD or CLICKHOUSE_PASSWORD_FILE");
    }
    const std::size_t slash = text.find('/');
    if (slash != std::string_view::npos) database = text.substr(slash + 1);
    if (!has_only(database, "_-"))
      throw UsageError("a URL ends in /DATABASE, of letters, digits, _ and -");
    set_server(text.substr(0, slash));
  }

  // From HOST[:PORT].
  void set_server(std::string_view text) {
    const bool is_ipv6 = text.starts_with('[');
    host = text.substr(0, is_ipv6 ? text.find(']') + 1 : text.find(':'));
    if (!has_only(bare_host(), is_ipv6 ? ":." : "_-."))
      throw UsageError("the URL has no name or address of a host");
    text.remove_prefix(host.size());
    port = is_secure ? 8443 : 8123;
    if (text.empty()) return;
    const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), port);
    if (text.front() != ':' || error != std::errc() || end != text.data() + text.size() ||
        port == 0)
      throw UsageError("the port of the URL is no number from 1 to 65535");
  }

  std::string bare_host() const {
    return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  }
  std::string server() const { return host + ":" + std::to_string(port); }
  std::string name() const {
    return (is_secure ? "clickhouses://" : "clickhouse://") + server() + "/" + database;
  }

  bool is_secure = false;
  std::string host;
  std::uint16_t port = 0;
  std::string database;
};

}  // namespace perfhost::stores::clickhouse
