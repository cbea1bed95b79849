#include <fmt/format.h>

#include <perfhost/suggest.hpp>

#include "runs.hpp"

namespace perfhost::kwork {

void Classes::declare(Options& options, std::string_view usual) {
  options.on_value(
      "kwork,k", "CLASS[,...]",
      fmt::format("Only these of irq, softirq, workqueue and sched\n(default: {})", usual),
      [this](std::string_view list) {
        for (const auto& name : split_list(list)) {
          const auto* found = std::ranges::find(class_names, name);
          if (found == class_names.end())
            throw Error(unknown_name_message(
                "class", name, std::vector<std::string>(class_names.begin(), class_names.end())));
          bits_ |= 1U << (found - class_names.begin());
        }
      });
}

std::string Work::label() const {
  if (kind == Class::workqueue) return "(w)" + name;
  return fmt::format("{}{}:{}", kind == Class::softirq ? "(s)" : "", name, number);
}

}  // namespace perfhost::kwork
