#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

class Imported : public Sandbox {
 protected:
  // The rows of a report on the file "in", with their cells joined by '|', the largest first.
  Lines rows(const std::string& fields, const std::string& options = "") const {
    return lines_of("perfhost report -i in --stdio --no-children -g none -t '|' -F " + fields +
                    " " + options + " | sed 's/ *| */|/g' | sort -rn");
  }

  Lines stacks(const std::string& options = "") const {
    return lines_of("perfhost export -i in --format folded " + options);
  }

  void expect_refusal(const std::string& content, const std::string& message) const {
    write("in", content);
    expect_failure("perfhost report --stdio -i in", message);
  }
};

}  // namespace perfhost::test
