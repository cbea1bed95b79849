// The same questions, put to SQLite and to a PostgreSQL server of the test's own.
#include <netinet/in.h>
#include <unistd.h>

#include <csignal>

#include "known_recording.hpp"
#include "support/custom_recording.hpp"

namespace perfhost::test {
namespace {

// Keeps a loopback port from being handed out. A server can still listen on it.
class ReservedPort {
 public:
  ReservedPort() {
    const int yes = 1;
    socklen_t length = sizeof(address_);
    auto* general = reinterpret_cast<sockaddr*>(&address_);
    EXPECT_EQ(setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)), 0);
    EXPECT_EQ(bind(socket_, general, length), 0);
    EXPECT_EQ(getsockname(socket_, general, &length), 0);
  }
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort() { close(socket_); }

  std::string text() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

class Sql : public KnownRecording, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!is_server()) {
      if (run("command -v sqlite3").status != 0) GTEST_SKIP() << "sqlite3 is not installed";
      return;
    }
    const auto found = run("ls -d /usr/lib/postgresql/*/bin/initdb | tail -1 | xargs dirname");
    if (found.status != 0) GTEST_SKIP() << "PostgreSQL is not installed";
    // The server refuses to run as root.
    const std::string as_owner =
        geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups " : "";
    server_tools_ = as_owner + content_lines(found.out).at(0);
    output_of("chmod 711 . && mkdir -m 777 server && umask 77 && " + as_owner +
              "sh -c 'mcookie > server/password' && sed 's/^/*:*:*:*:/' server/password > .pgpass");
    output_of(server_tools_ + "/initdb -D server/data -U tester -E UTF8 --no-sync " +
              "-A scram-sha-256 --pwfile server/password");
    const auto start = run(server_tools_ + "/pg_ctl -D server/data -l server/log -w start " +
                           "-o \"-F -h 127.0.0.1 -k '' -p " + port_.text() + '"');
    ASSERT_EQ(start.status, 0) << read("server/log");
  }

  void TearDown() override {
    if (!server_tools_.empty()) run(server_tools_ + "/pg_ctl -D server/data -m immediate -w stop");
  }

  static bool is_server() { return GetParam() == "postgresql"; }

  std::string destination() const {
    return is_server() ? "postgresql://tester@127.0.0.1:" + port_.text() + "/postgres" : "out.db";
  }

  std::string export_with(const std::string& options) const {
    return "perfhost export --format " + GetParam() + " -o " + destination() + " " + options;
  }

  Lines query(const std::string& text) const {
    write("query.sql", text);
    return lines_of((is_server() ? "psql -XqAt -v ON_ERROR_STOP=1 " : "sqlite3 -bail ") +
                    destination() + " < query.sql");
  }

 private:
  ReservedPort port_;
  std::string server_tools_;
};

TEST_P(Sql, AnswersTheCommonQuestions) {
  output_of(export_with(""));
  EXPECT_THAT(query("SELECT name, samples, period FROM events ORDER BY id"),
              ElementsAre("cycles:u|11|110", "faults|4|4"));
  EXPECT_THAT(query("SELECT symbol, self_period, period FROM symbol_costs "
                    "WHERE event = 'cycles:u' ORDER BY period DESC"),
              ElementsAre("main|0|110", "parse|30|80", "copy|70|70", "draw|0|20",
                          awkward_name + std::string("|10|10")));
  EXPECT_THAT(query("SELECT caller, samples FROM calls WHERE callee = 'copy' ORDER BY 2"),
              ElementsAre("draw|2", "parse|5"));
  EXPECT_THAT(query("SELECT thread, samples, cast(percent AS INTEGER) FROM thread_costs "
                    "WHERE pid = 2"),
              ElementsAre("my tool|1|9"));
  EXPECT_THAT(query("SELECT stack, period FROM stacks WHERE samples > 3 ORDER BY 1"),
              ElementsAre("main;draw|4", "main;parse;copy|50"));
  EXPECT_THAT(query("SELECT time, symbol FROM named_samples WHERE cpu = 1 ORDER BY id"),
              ElementsAre("1009000000|copy", "1010000000|copy"));
  EXPECT_THAT(query("SELECT sum(samples) FROM line_costs"), ElementsAre("15"));
}

TEST_P(Sql, KeepsRecordingsApartAndChargesRecursionOnce) {
  SyntheticRecording other;
  other.with_stacks = true;
  other.function(0x1000, "walk");
  other.function(0x2000, "main");
  // Enough for several COPY statements.
  for (std::uint64_t time = 1; time <= 20'000; ++time) {
    other.sample({.time = time, .ip = 0x1000, .in_kernel = true, .callers = {0x1004, 0x2004}});
  }
  write("other.data", other.file());
  output_of(export_with("-i perf.data -i other.data"));
  output_of(export_with("-e faults") + " & " + export_with("-e faults") + " && wait $!");
  EXPECT_THAT(
      query("SELECT r.id, path, sum(samples) FROM symbol_costs "
            "JOIN recordings r ON r.id = recording_id WHERE symbol = 'main' "
            "GROUP BY r.id, path ORDER BY r.id"),
      ElementsAre("1|perf.data|15", "2|other.data|20000", "3|perf.data|4", "4|perf.data|4"));
  EXPECT_THAT(query("SELECT self_samples, samples FROM symbol_costs WHERE symbol = 'walk'"),
              ElementsAre("20000|20000"));
  EXPECT_THAT(query("SELECT count(*) FROM named_samples"), ElementsAre("20023"));
}

TEST_P(Sql, LeavesTheDatabaseAsItWasWhenItFails) {
  write("bad.data", "no recording at all");
  expect_failure(export_with("-i perf.data -i bad.data"), "bad.data");
  EXPECT_THAT(lines_of("ls"), Not(::testing::Contains(HasSubstr("out.db"))));

  query("CREATE TABLE samples (mine TEXT)");
  expect_failure(export_with(""), "a table 'samples' that is not perfhost's");
  query("DROP TABLE samples");

  output_of(export_with(""));
  expect_failure(export_with("-i perf.data -i bad.data"), "bad.data");
  query("UPDATE perfhost_schema SET version = 2");
  expect_failure(export_with(""), "use a newer perfhost");
  EXPECT_THAT(query("SELECT count(*) FROM samples UNION ALL SELECT count(*) FROM recordings"),
              ElementsAre("15", "1"));
}

TEST_P(Sql, LeavesNothingWhenItIsInterrupted) {
  write("piped.data", recording().pipe());
  // The pipe opens when the export has written the first recording, and turns to the second.
  const auto outcome = run("mkfifo second\n" + export_with("-i perf.data -i second") +
                           " &\n{ kill $!; cat piped.data; } > second\nwait $!");
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(lines_of("ls"), Not(::testing::Contains(HasSubstr("out.db"))));
  output_of(export_with("-i - < piped.data"));
  EXPECT_THAT(query("SELECT count(*) FROM recordings"), ElementsAre("1"));
}

TEST_P(Sql, HoldsBranchesAndDataAddresses) {
  CustomRecording custom;
  custom.event("loads",
               {.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT});
  custom.sample(0, 1, 0x10,
                CustomRecording::words({UINT64_MAX, 2, 0x20, 0x30, 1 | 7 << 4, 0x40, 0x50, 0, 99}));
  write("perf.data", custom.bytes());
  output_of(export_with(""));
  EXPECT_THAT(query("SELECT ip, address, weight FROM samples"), ElementsAre("16|-1|99"));
  EXPECT_THAT(query("SELECT position, a.address, b.address, mispredicted, cycles FROM branches "
                    "JOIN locations a ON a.id = from_location_id "
                    "JOIN locations b ON b.id = to_location_id ORDER BY 1"),
              ElementsAre("0|32|48|1|7", "1|64|80||"));
}

TEST_P(Sql, HoldsTheFieldsOfRealTracepoints) {
  if (!record_tracepoints()) GTEST_SKIP() << "tracepoints cannot be recorded here";
  output_of(export_with(""));
  EXPECT_THAT(query("SELECT a.number, count(*) FROM named_fields a "
                    "WHERE field = 'args' AND position = 0 GROUP BY 1 ORDER BY 1"),
              ElementsAre("0|3", "1|2"));
  EXPECT_THAT(query("SELECT text FROM named_fields WHERE field = 'filename'"),
              ElementsAre(R"(./it's"\)"));
  EXPECT_THAT(query("SELECT type FROM fields WHERE name = 'old_pid'"), ElementsAre("pid_t"));
}

INSTANTIATE_TEST_SUITE_P(Export, Sql, ::testing::Values("sqlite", "postgresql"),
                         [](const auto& each) { return each.param; });

using SqlDestination = KnownRecording;

TEST_F(SqlDestination, IsNamedWhenItCannotBeUsed) {
  write("notes.db", "These are somebody's notes, and no database.");
  expect_failure("perfhost export -o notes.db", "notes.db: file is not a database");
  EXPECT_THAT(read("notes.db"), HasSubstr("somebody's notes"));
  expect_failure("perfhost export --format sqlite", "needs a destination");
  expect_failure(R"(perfhost export --format postgresql -o "host=$PWD port=5432")",
                 "Is the server running");
}

TEST_F(SqlDestination, SurvivesAFullDisk) {
  expect_failure("trap '' XFSZ; ulimit -f 16; perfhost export -o new.db", "new.db");
  EXPECT_THAT(lines_of("ls"), ElementsAre("perf.data"));
}

TEST_F(SqlDestination, NamesThePluginWhoseLibraryIsMissing) {
  output_of("sed 's/libpq\\.so/libzz.so/' $BUILD/lib/perfhost/plugins/postgresql.so > pq.so");
  expect_failure(R"(perfhost --plugin ./pq.so export --format postgresql -o "host=$PWD")",
                 "cannot load format 'postgresql'");
  EXPECT_EQ(run("perfhost --plugin ./pq.so export -o out.db").status, 0);
}

}  // namespace
}  // namespace perfhost::test
