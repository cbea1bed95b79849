#include <cstdlib>

#include "stores/clickhouse/address.hpp"
#include "stores/clickhouse/row_binary.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {

// What is accepted goes into requests, statements and messages as it is.
bool parse_clickhouse_url(std::string_view input) {
  std::string name;
  try {
    name = stores::clickhouse::Address(input).name();
  } catch (const UsageError&) {
    return false;
  }
  if (!stores::clickhouse::has_only(name, ":/._-[]") ||
      stores::clickhouse::Address(name).name() != name)
    std::abort();
  return true;
}

Seeds clickhouse_url_seeds() {
  return {"clickhouse://db/profiles", "clickhouses://db-1.example:8443/a_b",
          "clickhouse://[::1]:8123/profiles"};
}

bool parse_row_binary(std::string_view input) {
  std::vector<std::uint64_t> numbers;
  try {
    for (stores::clickhouse::RowReader rows{std::string(input)}; rows.has_more();) {
      rows.number<std::uint32_t>();
      rows.numbers(numbers);
      if (numbers.size() + rows.text().size() + rows.texts().size() > input.size()) std::abort();
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

Seeds row_binary_seeds() {
  stores::clickhouse::RowWriter rows;
  for (const std::size_t length : {0U, 3U, 200U}) {
    rows.add_row(std::uint32_t{7}, std::vector<std::uint64_t>{1, 2}, std::string(length, 'a'),
                 std::vector<std::string>{"host", ""});
  }
  return {rows.bytes()};
}

}  // namespace perfhost::fuzz
