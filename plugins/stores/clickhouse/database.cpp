#include "database.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <boost/algorithm/string/replace.hpp>
#include <perfhost/options.hpp>

#include "stores/common/schema.hpp"

namespace perfhost::stores::clickhouse {

namespace {

// The user's profile may allow half an answer. And without the wait, an error that comes late is
// added to an answer whose status says that all is well.
Parameters for_whole_answers(Parameters parameters) {
  parameters.insert({{"wait_end_of_query", "1"},
                     {"skip_unavailable_shards", "0"},
                     {"join_use_nulls", "0"},
                     {"distributed_group_by_no_merge", "0"}});
  for (const auto* limit :
       {"read", "group_by", "sort", "result", "timeout", "set", "join", "transfer", "distinct"})
    parameters.emplace(fmt::format("{}_overflow_mode", limit), "throw");
  return parameters;
}

std::string gzipped(const std::string& bytes) {
  constexpr int with_gzip_header = 16 + MAX_WBITS;
  if (bytes.size() > INT32_MAX) throw Error("a window has over 2 GiB of rows");
  z_stream stream{};
  std::string packed(compressBound(bytes.size()) + 32, '\0');
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, with_gzip_header, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw Error("zlib failed");
  packed.resize(stream.total_out);
  return packed;
}

// 0 if it starts with no number.
std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool names_unknown_table(std::string_view message) {
  return message.find(": Code: 60") != std::string_view::npos ||
         message.find(": Code: 81") != std::string_view::npos;
}

}  // namespace

std::string literal(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) {
    const std::string_view one(&letter, 1);
    quoted += has_only(one, " _-.:/")
                  ? std::string(one)
                  : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return quoted + "'";
}

Settings Database::open() {
  try {
    if (auto settings = read_settings(); settings.exist) return settings;
  } catch (const Refusal& refusal) {
    if (!names_unknown_table(refusal.what())) throw;
  }
  throw Error(address_.name() + " has no store yet: make one with 'perfhost store create'");
}

Settings Database::read_settings() {
  const auto query = expanded(
      "SELECT name, argMax(value, changed), max(changed), version() FROM $db.settings "
      "GROUP BY name FORMAT RowBinary");
  RowReader rows(http_.post(address_, {.parameters = for_whole_answers({}),
                                       .body = query,
                                       .usual_timeout = std::chrono::seconds(30)}));
  Settings settings;
  std::map<std::string, std::string> values;
  while (rows.has_more()) {
    auto& value = values[rows.text()];
    value = rows.text();
    settings.changed = std::max(settings.changed, rows.number());
    settings.server_version = server_version_ = leading_number(rows.text());
  }
  settings.exist = values.contains("version");
  if (settings.exist) require_known_version(leading_number(values["version"]), address_.name());
  settings.retention_days = leading_number(values["retention_days"]);
  settings.cluster = values["cluster"];
  settings.nodes = split_list(values["nodes"]);
  settings.has_replicas = values["has_replicas"] == "1";
  return settings;
}

void Database::write_settings(const Settings& earlier,
                              const std::map<std::string, std::string>& values) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const auto changed = std::max(static_cast<std::uint64_t>(now.count()), earlier.changed + 1);
  RowWriter rows;
  for (const auto& [name, value] : values) rows.add_row(name, value, changed);
  insert("settings (name, value, changed)", rows);
}

RowReader Database::select(const std::string& query, Parameters parameters) {
  return RowReader(http_.post(address_, {.parameters = for_whole_answers(std::move(parameters)),
                                         .body = expanded(query) + " FORMAT RowBinary"}));
}

RowReader Database::select_among(const std::string& query, std::span<const std::uint64_t> ids) {
  RowWriter rows;
  for (const std::uint64_t id : ids) rows.add_row(id);
  auto parameters = for_whole_answers({{"query", expanded(query) + " FORMAT RowBinary"},
                                       {"wanted_structure", "id UInt64"},
                                       {"wanted_format", "RowBinary"},
                                       {"distributed_group_by_no_merge", "1"}});
  return RowReader(http_.post(
      address_,
      {.parameters = std::move(parameters), .body = rows.bytes(), .form_file = "wanted"}));
}

// A plain body that is cut between two rows would pass for a whole one. A gzipped one does not.
void Database::insert(std::string_view table_and_columns, const RowWriter& rows) {
  if (rows.bytes().empty()) return;
  Parameters parameters{
      {"query", expanded(fmt::format("INSERT INTO $db.{} FORMAT RowBinary", table_and_columns))},
      {"insert_distributed_sync", "1"},
      {"skip_unavailable_shards", "0"},
      {"wait_end_of_query", "1"}};
  // A newer server gathers the small inserts of many agents into one part.
  if (server_version_ >= 23) parameters.emplace("async_insert", "1");
  if (server_version_ >= 22) parameters.emplace("wait_for_async_insert", "1");
  http_.post(address_, {.parameters = std::move(parameters),
                        .body = gzipped(rows.bytes()),
                        .is_gzipped = true,
                        .may_be_repeated = false});
}

void Database::execute(const std::string& statement, const Address& server, Parameters parameters) {
  parameters.emplace("wait_end_of_query", "1");
  http_.post(server, {.parameters = std::move(parameters), .body = expanded(statement)});
}

std::string Database::expanded(std::string statement) const {
  boost::replace_all(statement, "$db", "`" + address_.database + "`");
  return statement;
}

}  // namespace perfhost::stores::clickhouse
