#pragma once

#include "runtimes.hpp"

namespace perfhost::test {

class Python : public RuntimeTest {
 protected:
  void SetUp() override {
    RuntimeTest::SetUp();
    copy_program("python/*");
  }

  static std::string python() { return prefix() + "/bin/python3"; }
  bool has_bpf() const { return run("perfhost doctor | grep 'BPF copies'").status == 0; }

  void record(const std::string& arguments, const std::string& user = "") const {
    output_of(user + "perfhost record -e cpu-clock:u --call-graph auto " + arguments +
              " >out 2>err");
  }

  // Only the frames of Python's and of callback.c are left.
  FoldedStacks own_stacks() const {
    return FoldedStacks(lines_of(
        R"(perfhost script -f -F ip,sym,dso | awk -v RS= -F '\n' '{ stack = ""; for (i = NF; i > 0; --i) )"
        R"(if ($i ~ /\[python\]|callback.so|\[cut/) { split($i, words, " "); stack = stack words[2] ";" } )"
        R"(++count[stack] } END { for (stack in count) print count[stack], stack }')"));
  }

  void expect_every_shape(long enough) const {
    const auto found = own_stacks();
    const auto expect = [&](const std::string& some, const std::string& all) {
      // For a few instructions of a call, the interpreter itself is between two frames.
      expect_stacks(found, some + ";spin;", "^" + all + ";spin;$", 0.02, enough);
    };
    const std::string main = "<module>;main;";
    expect("Shop.__init__", main + "Shop.__init__");
    expect("add_up",
           main + "logged.<locals>.wrapper;Shop.Till.ring;Shop.Till.ring.<locals>.add_up");
    expect("numbers", main + "relay;numbers");
    expect("fetch", main + "run;(.*;)?BaseEventLoop._run_once;Handle._run;serve;fetch");
    expect("called_back", main + "through_c;c_outer;c_inner;called_back");
    expect_stacks(found, "c_leaf", "^" + main + "through_c;c_outer;c_inner;c_leaf;(clock@plt;)?$",
                  0, enough);
    expect("<lambda>", main + "main.<locals>.<lambda>");
    expect("größe", main + "größe");
    expect("計算", main + "計算");
    expect("descend", main + "(descend;){60}descend");
    expect("in_thread", "Thread._bootstrap;Thread._bootstrap_inner;Thread.run;in_thread");
    expect("in_child", main + "in_child");
  }

  void record_shapes(const std::string& command, const std::string& user = "") const {
    output_of("gcc -shared -fPIC callback.c -o callback.so");
    record(command + " shapes.py", user);
  }

  void expect_true_shares() const {
    std::map<std::string, double> periods;
    double all = 0;
    for (const auto& line : lines_of("perfhost export -f --format folded")) {
      for (const std::string name : {"heavy", "medium", "light"}) {
        if (line.find(";" + name + ";") == std::string::npos) continue;
        const double period = std::stod(line.substr(line.rfind(' ')));
        periods[name] += period;
        all += period;
      }
    }
    const auto truth = content_lines(read("out"));
    ASSERT_EQ(truth.size(), 3);
    for (const auto& line : truth) {
      const auto blank = line.find(' ');
      EXPECT_NEAR(100 * periods[line.substr(0, blank)] / all, std::stod(line.substr(blank)), 3)
          << line;
    }
  }
};

class PythonWithBpf : public Python {
 protected:
  void SetUp() override {
    Python::SetUp();
    if (!has_bpf())
      GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  }
};

class PythonWithoutBpf : public Python {
 protected:
  void SetUp() override {
    Python::SetUp();
    user = as_ordinary_user();
    if (user.empty() && has_bpf()) GTEST_SKIP() << "needs an ordinary user who may record";
  }

  std::string user;
};

}  // namespace perfhost::test
