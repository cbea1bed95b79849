#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace perfhost::test {

using Lines = std::vector<std::string>;
using Counts = std::map<std::string, long>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// The lines that are neither blank nor comments, with runs of blanks folded.
Lines content_lines(const std::string& text);

// Guards a part of a test. Without `is_there` the rest goes on, and the test ends as skipped.
bool part_needs(bool is_there, const std::string& reason);

// An empty folder to run shell commands in, which is also their home. `perfhost` and the programs
// to profile are on their PATH, and $BUILD and $SOURCE name the two trees.
class Sandbox : public ::testing::Test {
 protected:
  Sandbox();
  ~Sandbox() override;

  Outcome run(const std::string& command) const;
  // The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const;
  Lines lines_of(const std::string& command) const { return content_lines(output_of(command)); }
  void expect_failure(const std::string& command, const std::string& message) const;

  // Samples by row, from `TOOL report`. The cells of a row are joined by '|'.
  Counts samples_by(const std::string& keys, const std::string& options = "",
                    const std::string& tool = "perfhost") const;

  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  bool has_perf() const { return run("perf --version").status == 0; }
  // For comparing text to the byte. Ours is that of perf 6.1, and later versions changed some.
  bool has_perf_6_1() const { return run("perf --version").out.starts_with("perf version 6.1."); }
  bool part_needs_perf() const { return part_needs(has_perf(), "perf is not installed"); }
  bool part_needs_perf_6_1() const { return part_needs(has_perf_6_1(), "needs perf 6.1"); }

  std::filesystem::path folder;
};

// For tests that record for real. They are skipped where the kernel does not allow it.
class LiveSandbox : public Sandbox {
 protected:
  void SetUp() override;

  // Each of these goes before a command. They need root, and are empty where that does not do.
  std::string as_ordinary_user() const;
  std::string with_tracefs() const;  // In a mount namespace of its own.
};

}  // namespace perfhost::test
