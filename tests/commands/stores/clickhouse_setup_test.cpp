// Making a store in ClickHouse, and getting at it.
#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "stores.hpp"

namespace perfhost::test {
namespace {

constexpr auto keeper_jar = "/usr/share/java/zookeeper.jar";

class KeeperServer {
 public:
  explicit KeeperServer(const std::filesystem::path& folder) {
    const auto settings = folder / "keeper.cfg";
    std::ofstream(settings) << fmt::format(
        "dataDir={}/keeper\nclientPortAddress=127.0.0.1\nclientPort={}\nforceSync=no\n"
        "preAllocSize=64\nadmin.enableServer=false\n",
        folder.string(), port());
    process_ =
        start_server({"java", "-Xshare:auto", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp",
                      keeper_jar, "org.apache.zookeeper.server.ZooKeeperServerMain", settings});
    // It listens before it serves, and may leave an early question open for ever.
    const auto ask =
        fmt::format("exec 3<>/dev/tcp/127.0.0.1/{}; echo srvr >&3; grep -q Mode <&3", port());
    while (!port_.accepts() || std::system(("timeout 2 bash -c '" + ask + "'").c_str()) != 0) {
      if (waitpid(process_, nullptr, WNOHANG) != 0) throw Error("ZooKeeper did not start");
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
  KeeperServer(const KeeperServer&) = delete;
  KeeperServer& operator=(const KeeperServer&) = delete;
  ~KeeperServer() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  int port() const { return port_.number(); }

 private:
  ReservedPort port_;
  pid_t process_;
};

class ClickHouseSetup : public Sandbox {
 protected:
  void SetUp() override {
    if (!ClickHouseCluster::is_installed()) GTEST_SKIP() << ClickHouseCluster::absence;
  }

  void configure(std::size_t node, const std::string& xml) const {
    write(fmt::format("node-{}/config.d/test.xml", node), "<yandex>" + xml + "</yandex>");
  }

  void expect_discreet_failure(const std::string& command, const std::string& message) const {
    const auto outcome = run(command);
    EXPECT_NE(outcome.status, 0) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("sesame"))) << command;
  }
};

TEST_F(ClickHouseSetup, CredentialsComeFromTheEnvironmentOrAFileAndAreNeverShown) {
  const ClickHouseCluster server(folder, 1);
  const auto list = " perfhost store list " + server.url();
  output_of("CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD='open sesame' perfhost store create " +
            server.url());
  Store({bundled_host(), server.url()}).write(wide_window(days_ago(1)));
  write("password", "open sesame\n");
  output_of("CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD_FILE=password" + list);
  expect_discreet_failure("CLICKHOUSE_USER=writer" + list, "refuses the user or the password");
  expect_discreet_failure("CLICKHOUSE_USER=writer CLICKHOUSE_PASSWORD=sesame" + list,
                          "refuses the user or the password");
  expect_discreet_failure("CLICKHOUSE_PASSWORD_FILE=sesame" + list,
                          "cannot read CLICKHOUSE_PASSWORD_FILE: No such file");
  const ReservedPort nobody;
  output_of(fmt::format("no_proxy= http_proxy=127.0.0.1:{}{}", nobody.number(), list));

  const auto place = fmt::format("127.0.0.1:{}/profiles", server.http_port());
  for (const auto& url :
       {"clickhouse://writer:sesame@" + place, "clickhouses://writer:/sesame#@" + place,
        "clickhouse://writer:sesame?x@" + place, "clickhouse://" + place + "?password=sesame",
        "ClickHouse://writer:sesame@" + place, "clickhouse:/writer:sesame@" + place}) {
    for (const auto* action : {"create", "list", "prune", "retention", ""})
      expect_discreet_failure(fmt::format("perfhost store {} '{}'", action, url), "store");
    expect_discreet_failure(server.create_command() + " --node '" + url + "'", "URL");
  }
  expect_failure("perfhost store list clickhouse://writer:x@" + place, "set CLICKHOUSE_USER");
}

TEST_F(ClickHouseSetup, HttpsVerifiesTheCertificateAndItsName) {
  output_of(
      "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem "
      "-subj /CN=test -addext subjectAltName=IP:127.0.0.1");
  const ReservedPort port;
  configure(0, fmt::format("<https_port>{0}</https_port><openSSL><server>"
                           "<certificateFile>{1}/certificate.pem</certificateFile>"
                           "<privateKeyFile>{1}/key.pem</privateKeyFile>"
                           "<verificationMode>none</verificationMode></server></openSSL>",
                           port.number(), folder.string()));
  const ClickHouseCluster server(folder, 1);
  const auto create = [&](const char* host) {
    return fmt::format("perfhost store create clickhouses://{}:{}/profiles", host, port.number());
  };
  expect_failure(create("127.0.0.1"), "CLICKHOUSE_CA_FILE");
  expect_failure("CLICKHOUSE_CA_FILE=certificate.pem " + create("localhost"), "localhost'");
  expect_failure("perfhost store list " + server.url(), "has no store yet");
  output_of("CLICKHOUSE_CA_FILE=certificate.pem " + create("127.0.0.1"));
  output_of("perfhost store list " + server.url());
}

TEST_F(ClickHouseSetup, CreateSaysWhatIsWrongAndCanBeRunAgain) {
  const ClickHouseCluster cluster(folder);
  const auto create = "perfhost store create " + cluster.url();
  expect_failure(create + " --cluster flet", "fleet");
  expect_failure(create + " --cluster fleet", "has no Keeper to pass statements on: give a --node");
  expect_failure(create + " --cluster fleet --node " + cluster.url(), "has 2 servers, not 1");
  expect_failure(cluster.create_command() + " --node clickhouse://localhost:1/profiles",
                 "localhost is no host of the cluster fleet");
  expect_failure(create + "/more", "ends in /DATABASE");

  output_of(cluster.create_command() + " --retention 7");
  const auto window = wide_window(days_ago(1));
  Store({bundled_host(), cluster.url()}).write(window);
  output_of(cluster.create_command());
  expect_failure(create, "has tables already, for a cluster");
  Store store({bundled_host(), cluster.url(1)});
  EXPECT_EQ(store.status().retention_days, 7U);
  EXPECT_EQ(figures_of(store.read({})), true_figures({window}));

  output_of(cluster.query_command("CREATE TABLE default.samples (x UInt8) ENGINE = Log"));
  expect_failure("perfhost store create " + cluster.url(0, "default"), "'samples' of its own");
}

TEST_F(ClickHouseSetup, AClusterWithAKeeperIsToldOnceAndKeepsReplicas) {
  if (!std::filesystem::exists(keeper_jar)) GTEST_SKIP() << "Debian's ZooKeeper is not installed";
  const KeeperServer keeper(folder);
  ClickHouseCluster cluster(folder);
  std::string replicas;
  for (const std::size_t node : {0U, 1U})
    replicas += fmt::format("<replica><host>127.0.0.1</host><port>{}</port></replica>",
                            cluster.tcp_port(node));
  const std::array<ReservedPort, 2> between_servers;
  for (const std::size_t node : {0U, 1U}) {
    configure(node, fmt::format(
                        "<zookeeper><node><host>127.0.0.1</host><port>{}</port></node></zookeeper>"
                        "<distributed_ddl><path>/statements</path></distributed_ddl>"
                        "<interserver_http_host>127.0.0.1</interserver_http_host>"
                        "<interserver_http_port>{}</interserver_http_port>"
                        "<macros><shard>1</shard><replica>{}</replica></macros>"
                        "<remote_servers><twins><shard><internal_replication>true"
                        "</internal_replication>{}</shard></twins></remote_servers>",
                        keeper.port(), between_servers.at(node).number(), node, replicas));
    cluster.kill(node);
    cluster.start(node);
  }
  output_of("perfhost store create --cluster twins " + cluster.url());
  Store store({bundled_host(), cluster.url()});
  const auto recent = wide_window(days_ago(1));
  store.write(wide_window(days_ago(9)));
  store.write(recent);
  store.set_retention(5);
  store.prune();
  for (const std::string table : {"settings", "frames", "stacks", "samples", "windows"})
    output_of(cluster.query_command("SYSTEM SYNC REPLICA profiles." + table + "_local", 1));
  cluster.kill(0);
  EXPECT_EQ(figures_of(Store({bundled_host(), cluster.url(1)}).read({})), true_figures({recent}));
}

}  // namespace
}  // namespace perfhost::test
