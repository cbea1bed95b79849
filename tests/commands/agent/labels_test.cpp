#include "engine/query/windows/labels.hpp"

#include <gmock/gmock.h>

namespace perfhost::windows {
namespace {

// As "SERVICE|CONTAINER|POD". ID and UID stand for whole ids, in the path and in the answer.
std::string labelled(std::string path) {
  const std::string id = "0123456789ab" + std::string(52, 'f');
  const std::string uid = "12345678-aaaa-bbbb-cccc-1234567890ab";
  const auto replace = [](std::string& text, std::string_view old, std::string_view with) {
    for (std::size_t at = 0; (at = text.find(old)) != text.npos;)
      text.replace(at, old.size(), with);
  };
  replace(path, "U_ID", "12345678_aaaa_bbbb_cccc_1234567890ab");
  replace(path, "UID", uid);
  replace(path, "ID", id);
  auto labels = labels_of_cgroup(path);
  auto text = labels["service"] + "|" + labels["container"] + "|" + labels["pod"];
  replace(text, uid, "UID");
  replace(text, id, "ID");
  replace(text, id.substr(0, 12), "SHORT");
  return text;
}

TEST(CgroupLabels, NameUnitsContainersAndPods) {
  const std::map<std::string, std::string> cases = {
      {"", "||"},
      {"/", "||"},
      {"/system.slice/nginx.service", "nginx||"},
      {"/system.slice/nginx.service (deleted)", "nginx||"},
      {"/system.slice/systemd-udevd.service/udev", "systemd-udevd||"},
      {"/system.slice/system-postgresql.slice/postgresql@15\\x2dmain.service",
       "postgresql@15-main||"},
      {"/system.slice/a\\x1b\\x.service", "a?\\x||"},
      {"/user.slice/user-1000.slice/session-2.scope", "||"},
      {"/user.slice/user-1000.slice/user@1000.service/app.slice/app-term.scope", "||"},
      {"/user.slice/user-1000.slice/user@1000.service/session.slice/pipewire.service",
       "pipewire||"},
      {"/docker/ID", "SHORT|ID|"},
      {"/system.slice/docker-ID.scope", "SHORT|ID|"},
      {"/system.slice/docker-ID.scope/system.slice/cron.service", "cron|ID|"},
      {"/kubepods/burstable/podUID/ID", "SHORT|ID|UID"},
      {"/kubepods/besteffort/podUID/crio-ID", "SHORT|ID|UID"},
      {"/kubepods.slice/kubepods-podU_ID.slice/cri-containerd-ID.scope", "SHORT|ID|UID"},
      {"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podU_ID.slice/crio-ID.scope/"
       "container",
       "SHORT|ID|UID"},
      {"/kubepods.slice/kubepods-podU_ID.slice/crio-conmon-ID.scope", "||UID"},
      {"/system.slice/containerd.service/kubepods-burstable-podU_ID.slice:cri-containerd:ID",
       "SHORT|ID|UID"},
      {"/machine.slice/libpod-ID.scope/container", "SHORT|ID|"},
      {"/machine.slice/libpod-conmon-ID.scope", "||"},
      {"/libpod_parent/libpod-ID", "SHORT|ID|"},
      {"/system.slice/shop.service/libpod-payload-ID", "shop|ID|"},
      {"/lxc.payload.web", "web|web|"},
      {"/system.slice/podman.service", "podman||"},
      {"/docker/aID", "||"}};
  for (const auto& [path, expected] : cases) EXPECT_EQ(labelled(path), expected) << path;
}

TEST(CgroupLabels, TakeTheHierarchyThatTellsMost) {
  EXPECT_EQ(telling_cgroup("3:perf_event:/\n2:cpu:/system.slice/a.service\n"
                           "1:name=systemd:/system.slice/b.service\n0::/\n"),
            "/system.slice/b.service");
  const auto container = "/docker/" + std::string(64, 'a');
  EXPECT_EQ(telling_cgroup("2:cpu:" + container + "\n0::/system.slice/containerd.service\n"),
            container);
  EXPECT_EQ(telling_cgroup("0::/init.scope\n"), "");
}

TEST(GivenLabels, AreNamesWithText) {
  Labels labels;
  add_label(labels, "build_2=a=b 'c'");
  EXPECT_EQ(labels, (Labels{{"build_2", "a=b 'c'"}}));
  for (const auto* text : {"", "a", "a=", "=b", "1a=b", "a b=c", "event=x", "since=x", "state=x",
                           "a=\x1b[0m", "build_2=again"})
    EXPECT_THROW(add_label(labels, text), UsageError) << text;
}

}  // namespace
}  // namespace perfhost::windows
