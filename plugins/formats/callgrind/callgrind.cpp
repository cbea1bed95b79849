// Callgrind's profile format, for KCachegrind and callgrind_annotate: costs by line and by call.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/printable.hpp"
#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/path_costs.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/text_writer.hpp"

namespace perfhost::samples {
namespace {

// One of the format's kinds of names. Each is spelled out once, and then goes by its number.
class Names {
 public:
  std::uint32_t id(std::string_view name) { return table_.id(name.empty() ? "???" : name); }

  void write(TextWriter& out, std::string_view key, std::uint32_t id) {
    out(key, "=(", id + 1, ')');
    if (std::exchange(uses_[id], 1) == 0) out(' ', printable(table_[id]));
    out('\n');
  }

 private:
  StringTable table_;
  ById<std::uint8_t> uses_;
};

// A line of a function.
struct Site {
  std::uint32_t function;
  std::uint32_t source;
  std::uint32_t line;

  auto operator<=>(const Site&) const = default;
};

class CallgrindWriter {
 public:
  CallgrindWriter(const Output& output, const Profile& profile)
      : out_(output), version_(output.host().version()), profile_(profile), functions_(profile) {}

  void write(const Samples& samples) { sums_.add(samples); }

  void end() {
    sum_costs();
    functions_.name_files(Functions::Threads::merged);
    write_header();
    std::optional<Site> last;
    for (const auto& [key, cost] : costs_) {
      const auto& [site, callee] = key;
      if (!last || last->function != site.function) {
        out_('\n');
        last = write_function(site.function, "ob", "fl", "fn");
      }
      if (last->source != site.source) source_names_.write(out_, "fi", site.source);
      last = site;
      if (callee != no_id) {
        write_function(callee, "cob", "cfi", "cfn", site.source);
        out_("calls=", cost.samples, " 0\n");
      }
      out_(site.line);
      write_periods(cost);
    }
    out_.flush();
  }

 private:
  struct Cost {
    std::uint64_t samples = 0;
    std::vector<std::uint64_t> periods;  // By position in events_.
  };

  // Every stack starts here, so that tools which sum calls also count outermost functions in full.
  static constexpr std::uint32_t root = no_id - 1;

  std::uint32_t add_site(std::uint32_t location) {
    const auto source = profile_.source_line(location);
    const Site site{functions_.at(location), source_names_.id(source.path), source.line};
    if (homes_[site.function] == no_id) {
      const auto own = functions_[site.function].unknown ? "" : profile_.declaration(location).path;
      homes_[site.function] = own.empty() ? site.source : source_names_.id(own);
    }
    const auto [entry, is_new] =
        site_ids_.try_emplace(site, static_cast<std::uint32_t>(sites_.size()));
    if (is_new) sites_.push_back(site);
    return entry->second;
  }

  void sum_costs() {
    NamedStacks tree(profile_, [this](std::uint32_t location) { return add_site(location); });
    const auto paths = path_costs(tree, sums_.take());
    const auto is_recursive =
        Recursion(tree).find([this](std::uint32_t site) { return sites_[site].function; });
    const Site outside{root, source_names_.id(""), 0};
    const auto charge = [this](Cost& cost, Weight weight) {
      cost.samples += weight.samples;
      cost.periods.resize(events_.size());
      cost.periods.back() += weight.period;
    };
    require_few_events(
        static_cast<std::size_t>(std::ranges::count(paths, CallTree::root, &PathCost::node)));
    for (const auto& [event, node, self, total] : paths) {
      if (node == CallTree::root) {
        events_.push_back(event);
        charge(whole_, total);
        continue;
      }
      const auto& site = sites_[tree[node].label];
      if (self.samples != 0) charge(costs_[{site, no_id}], self);
      // A recursive call's cost is already in the outer one's.
      if (is_recursive[node]) continue;
      const std::uint32_t parent = tree[node].caller;
      const auto& caller = parent != CallTree::root ? sites_[tree[parent].label] : outside;
      charge(costs_[{caller, site.function}], total);
    }
  }

  void write_header() {
    out_("# callgrind format\nversion: 1\ncreator: perfhost ", version_, '\n');
    if (const auto program = profile_.fact("program"); !program.empty()) {
      out_("cmd: ", program, '\n');
    }
    for (const auto& note : profile_.notes()) {
      out_("desc: Note: ", printable(note.line()), '\n');
    }
    if (events_.empty()) events_.push_back(0);
    std::vector<std::string> words;
    for (const std::uint32_t id : events_) {
      const auto name = printable(profile_.event(id).name);
      auto word = name;
      std::erase_if(word, [](unsigned char letter) { return std::isalnum(letter) == 0; });
      while (word.empty() || std::ranges::count(words, word) != 0) word += 'x';
      out_("event: ", words.emplace_back(word), " : ", name, '\n');
    }
    out_("positions: line\nevents: ", fmt::to_string(fmt::join(words, " ")), "\nsummary:");
    write_periods(whole_);
  }

  // A callee's source is left out if it is the current one, as callgrind_annotate needs.
  Site write_function(std::uint32_t id, std::string_view file_key, std::string_view source_key,
                      std::string_view name_key, std::uint32_t current_source = no_id) {
    const bool is_root = id == root;
    const std::uint32_t source = is_root ? source_names_.id("") : homes_[id];
    file_names_.write(out_, file_key, file_names_.id(is_root ? "" : functions_[id].file.path));
    if (source != current_source) source_names_.write(out_, source_key, source);
    function_names_.write(
        out_, name_key,
        function_names_.id(is_root ? std::string_view("[all]") : functions_[id].name));
    return {id, source, 0};
  }

  void write_periods(const Cost& cost) {
    for (const std::uint64_t period : cost.periods) out_(' ', period);
    out_(cost.periods.empty() ? " 0\n" : "\n");
  }

  TextWriter out_;
  std::string_view version_;
  Profile profile_;
  StackSums sums_;
  Functions functions_;
  Names file_names_, source_names_, function_names_;
  std::vector<Site> sites_;
  std::map<Site, std::uint32_t> site_ids_;
  ById<std::uint32_t> homes_{no_id};  // Each function's source file.
  std::vector<std::uint32_t> events_;
  Cost whole_;
  std::map<std::pair<Site, std::uint32_t>, Cost> costs_;  // With a callee, or no_id for its own.
};

using CallgrindFormat = OneRecording<CallgrindWriter, PERFHOST_FORMAT_SUMS>;

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(perfhost::format<perfhost::samples::CallgrindFormat>(
    "callgrind", "Costs by line and call, for KCachegrind", ".callgrind,callgrind.out"))
