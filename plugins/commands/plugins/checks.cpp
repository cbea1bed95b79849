#include "checks.hpp"

#include <fmt/format.h>
#include <perfhost/command.h>
#include <perfhost/decoder.h>
#include <perfhost/demangler.h>
#include <perfhost/format.h>
#include <perfhost/importer.h>
#include <perfhost/pmu.h>
#include <perfhost/sort_key.h>
#include <perfhost/stack_filter.h>
#include <perfhost/symbol_source.h>
#include <regex.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <perfhost/options.hpp>
#include <set>

#include "engine/query/grouping/layout.hpp"
#include "frontend/workflows/child_process.hpp"
#include "os/output_file.hpp"
#include "stand_ins.hpp"
#include "store_check.hpp"
#include "support/commands.hpp"
#include "trial_recording.hpp"

namespace perfhost::plugins {
namespace {

constexpr unsigned most_seconds = 10;

void require(bool holds, const std::string& fault) {
  if (!holds) throw Error(fault);
}

bool matches(const char* text, const char* expression) {
  regex_t pattern{};
  if (regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB) != 0) return false;
  const bool is_found = regexec(&pattern, text, 0, nullptr, 0) == 0;
  regfree(&pattern);
  return is_found;
}

std::vector<std::uint32_t> kinds_in_selector(std::string_view selector) {
  const std::map<std::string, std::uint32_t> known = {{"program", PERFHOST_FILE_PROGRAM},
                                                      {"library", PERFHOST_FILE_LIBRARY},
                                                      {"kernel", PERFHOST_FILE_KERNEL},
                                                      {"jit", PERFHOST_FILE_JIT}};
  std::vector<std::uint32_t> kinds;
  for (const auto& word : split_list(selector)) {
    if (word.starts_with('$')) continue;
    require(known.contains(word),
            "'" + word + "' in its selector is not program, library, kernel or jit");
    kinds.push_back(known.at(word));
  }
  require(!kinds.empty(), "its selector names no kind of file");
  return kinds;
}

class Checks {
 public:
  Checks(const Host& host, const perfhost_provider& provider, std::string recording)
      : host_(host), provider_(provider), recording_(std::move(recording)) {}

  void run() const {
    const std::string_view interface_id = provider_.interface_id;
    if (interface_id == PERFHOST_COMMAND_1) return command();
    if (interface_id == PERFHOST_SORT_KEY_1) return sort_key();
    if (interface_id == PERFHOST_FORMAT_1) return format();
    if (interface_id == PERFHOST_PMU_1) return pmu();
    if (interface_id == PERFHOST_DECODER_1) return decoder();
    if (interface_id == PERFHOST_DEMANGLER_1) return demangler();
    if (interface_id == PERFHOST_IMPORTER_1) return importer();
    if (interface_id == PERFHOST_STACK_FILTER_1) return stack_filter();
    if (interface_id == PERFHOST_SYMBOL_SOURCE_1) return symbol_source();
    if (interface_id == PERFHOST_UNWINDER_1) return unwinder();
    if (interface_id == PERFHOST_OPTION_1) return option();
    if (interface_id == PERFHOST_STORE_1)
      return check_store(host_, provider_.name, load<perfhost_store>().table);
    load<Sized>();
  }

 private:
  struct Sized {
    std::uint32_t size;
  };

  template <typename Table>
  Loaded<Table> load() const {
    auto loaded = sized<perfhost_provider>();
    const auto host = received(host_.get());
    check(host.load(host.self, provider_.interface_id, provider_.name, &loaded));
    require(static_cast<const Sized*>(loaded.table)->size != 0, "its table has no size");
    return host_.load<Table>(provider_.interface_id, provider_.name);
  }

  // It is not run: a command may do anything.
  void command() const {
    const auto command = load<perfhost_command>();
    require(command.table.run != nullptr, "it has no `run`");
    const std::string name = provider_.name;
    if (const auto space = name.find(' '); space != std::string::npos) {
      const auto owner = name.substr(0, space);
      require(has_command(host_, owner), "it is an action of '" + owner + "', which is no command");
    }
    if (command.table.describe == nullptr) return;
    std::multiset<std::string> spellings;
    command.call(&perfhost_command::describe, &spellings,
                 [](void* list, const perfhost_option* foreign) {
                   const auto option = received(foreign);
                   auto& all = *static_cast<decltype(spellings)*>(list);
                   if (option.long_name != nullptr)
                     all.insert(fmt::format("--{}", option.long_name));
                   if (option.short_name != '\0') all.insert({'-', option.short_name});
                 });
    for (const auto& spelling : spellings) {
      require(spellings.count(spelling) == 1, "it declares " + spelling + " twice");
    }
  }

  void sort_key() const {
    const auto key = load<perfhost_sort_key>().table;
    require(key.compute != nullptr, "it has no `compute`");
    for (const auto& [name, measure] : grouping::measure_names)
      require(name != provider_.name, "a built-in column has its name");
    if (provider_.selector == std::string_view(PERFHOST_KEY_FAMILY)) {
      return require(key.list_members != nullptr && key.create_member != nullptr,
                     "a family needs `list_members` and `create_member`");
    }
    if (key.depends_on == PERFHOST_DEPENDS_ON_BRANCH) return;  // The recording has none.
    host_.run({"report", "--stdio", "-q", "-i", recording_, "-s", provider_.name});
  }

  void format() const {
    const auto format = load<perfhost_format>().table;
    require(format.create != nullptr && format.destroy != nullptr,
            "it lacks `create` or `destroy`");
    require(format.write_table != nullptr || format.write_samples != nullptr,
            "it takes neither tables nor samples");
    // Such a format may connect to a server.
    if ((format.abilities & PERFHOST_FORMAT_OWN_DESTINATION) != 0) return;
    if (format.write_table != nullptr) {
      host_.run({"report", "-i", recording_, "--no-children", "--format", provider_.name});
    }
    if (format.write_samples != nullptr) {
      host_.run({"export", "-q", "-i", recording_, "--format", provider_.name});
    }
  }

  void pmu() const {
    regex_t pattern{};
    require(regcomp(&pattern, provider_.selector, REG_EXTENDED | REG_NOSUB) == 0,
            "its selector is no regular expression");
    regfree(&pattern);
    const auto pmu = load<perfhost_pmu>();
    if (*provider_.selector == '\0')
      return require(pmu.table.describe != nullptr, "it has no `describe`");
    bool all_have_names = true;
    auto request = sized<perfhost_pmu_request>();
    request.cpu_id = "";
    request.self = &all_have_names;
    request.host = host_.get();
    request.matches = [](void*, const char*) { return 1; };
    request.add_event = [](void* self, const perfhost_pmu_event* event) {
      *static_cast<bool*>(self) &= received(event).name != nullptr;
    };
    request.add_metric = [](void* self, const perfhost_pmu_metric* foreign) {
      const auto metric = received(foreign);
      *static_cast<bool*>(self) &= metric.name != nullptr && metric.formula != nullptr;
    };
    pmu.call(&perfhost_pmu::describe, &request);
    require(all_have_names, "an event lacks its name, or a metric its name or formula");
    if (pmu.table.describe_memory != nullptr) memory_events(pmu);
  }

  static void memory_events(const Loaded<perfhost_pmu>& pmu) {
    bool all_are_whole = true;
    auto request = sized<perfhost_memory_request>();
    request.is_core = 1;
    request.pmu = "cpu";
    request.cpu_id = "";
    request.self = &all_are_whole;
    request.has_event = request.has_term = [](void*, const char*) { return 1; };
    request.add = [](void* self, const perfhost_memory_event* foreign) {
      const auto event = received(foreign);
      *static_cast<bool*>(self) &=
          event.name != nullptr && event.event != nullptr &&
          (event.flags & (PERFHOST_EVENT_SAMPLES_LOADS | PERFHOST_EVENT_SAMPLES_STORES)) != 0;
    };
    pmu.call(&perfhost_pmu::describe_memory, &request);
    require(all_are_whole, "a memory event lacks its name, its event or its kind of access");
  }

  void decoder() const {
    const std::string_view selector = provider_.selector;
    const auto comma = selector.find_first_not_of("0123456789");
    require(comma != 0 && comma < selector.size() && selector[comma] == ',',
            "its selector is not a type, a comma and a PMU");
    const auto decoder = load<perfhost_decoder>().table;
    require(decoder.open != nullptr && decoder.close != nullptr &&
                decoder.create_cursor != nullptr && decoder.destroy_cursor != nullptr &&
                decoder.start != nullptr && decoder.read != nullptr,
            "it lacks a required function");
    require(decoder.record_size != 0 || decoder.find_sync != nullptr,
            "it has neither `record_size` nor `find_sync`");
    // A damaged recording has no words. Refusing those is right, and a crash is not.
    auto source = sized<perfhost_trace_source>();
    source.cpu_id = "";
    source.config = [](void*, std::uint32_t) { return std::uint64_t{0}; };
    auto traits = sized<perfhost_trace_traits>();
    void* trace = nullptr;
    if (decoder.open(&source, &traits, &trace).code == 0) decoder.close(trace);
  }

  void demangler() const {
    const auto demangler = load<perfhost_demangler>();
    auto starts = split_list(provider_.selector);
    if (starts.empty()) starts.emplace_back("a");
    for (const auto& start : starts) {
      for (const auto& rest : {std::string(), std::string("4main\xff"), std::string(16000, '9')}) {
        perfhost_string plain{};
        demangler.call(&perfhost_demangler::demangle, (start + rest).c_str(), &plain);
      }
    }
  }

  void importer() const {
    const auto importer = load<perfhost_importer>();
    require(importer.table.recognise != nullptr && importer.table.read != nullptr,
            "it lacks `recognise` or `read`");
    for (const auto& content : {std::string(), std::string("Not a profile.\n"),
                                std::string(70000, '\0'), std::string(70000, '\xff')}) {
      require(importer.table.recognise(borrow(std::string_view(content).substr(0, 64 << 10))) !=
                  PERFHOST_CONTENT_SIGNED,
              "it is sure of a file that has no signature");
      // Refusing it is right, and a crash is not.
      const auto import = discarding_import(host_, content);
      importer.table.read(&import);
    }
  }

  void stack_filter() const {
    const auto filter = load<perfhost_stack_filter>().table;
    require(filter.create != nullptr && filter.destroy != nullptr && filter.filter != nullptr,
            "it lacks `create`, `destroy` or `filter`");
    const std::string name = provider_.name;
    const auto providers = host_.providers();
    const auto own = std::ranges::find_if(providers, [&](const perfhost_provider& each) {
      return each.interface_id == std::string_view(PERFHOST_OPTION_1) && each.name == name &&
             std::string_view(each.selector).starts_with(PERFHOST_STACK_FILTER_1);
    });
    require(own != providers.end(), "no option --" + name + " applies it");
    require(std::ranges::count(option_names(host_, "report"), name) == 0,
            "`report` has an option --" + name + " of its own");
    // This passes for a number, a name or a pattern. A filter may still refuse it.
    const bool takes_value = std::string_view(own->selector) != PERFHOST_STACK_FILTER_1;
    try {
      host_.run(
          {"report", "--stdio", "-q", "-i", recording_, "--" + name + (takes_value ? "=1" : "")});
    } catch (const Error& error) {
      if (!takes_value || error.code() != UsageError::status) throw;
    }
  }

  // It is not asked to find a file: that may start a download.
  void symbol_source() const {
    const auto kinds = kinds_in_selector(provider_.selector);
    const auto source = load<perfhost_symbol_source>();
    require(source.table.find_file != nullptr || source.table.list_symbols != nullptr,
            "it has neither `find_file` nor `list_symbols`");
    void* state = nullptr;
    if (source.table.create != nullptr)
      source.call(&perfhost_symbol_source::create, host_.get(), 0, &state);
    const auto list = discarding_symbol_list();
    for (const auto& path :
         {std::filesystem::read_symlink("/proc/self/exe").string(), recording_ + ".absent"}) {
      for (const std::uint32_t kind : kinds) {
        const perfhost_mapped_file file{sizeof(file), kind, getpid(), path.c_str(), borrow("")};
        if (source.table.list_symbols != nullptr)
          source.call(&perfhost_symbol_source::list_symbols, state, &file, &list);
      }
    }
    if (source.table.destroy != nullptr) source.table.destroy(state);
  }

  void unwinder() const {
    const auto unwinder = load<perfhost_unwinder>();
    const auto& table = unwinder.table;
    require(table.open != nullptr && table.close != nullptr && table.find_rule != nullptr,
            "it lacks `open`, `close` or `find_rule`");
    const auto program = kernel::read_file("/proc/self/exe").value_or("");
    for (std::string_view image : {std::string_view(program),
                                   std::string_view(program).substr(0, 100), std::string_view()}) {
      const auto file = code_file_of(image);
      void* state = nullptr;
      unwinder.call(&perfhost_unwinder::open, &file, &state);
      if (state == nullptr) continue;
      for (const std::uint64_t offset : {std::uint64_t{0}, std::uint64_t{4096}, UINT64_MAX}) {
        const perfhost_code_place place{
            sizeof(place), offset != UINT64_MAX ? std::uint32_t{PERFHOST_PLACE_IN_FILE} : 0,
            offset};
        auto rule = sized<perfhost_unwind_rule>();
        unwinder.call(&perfhost_unwinder::find_rule, state, &place, &rule);
        if ((rule.flags & PERFHOST_RULE_STEPS) == 0) continue;
        require(table.step != nullptr, "a rule asks for `step`, which it lacks");
        const auto frame = blank_frame(place);
        std::uint32_t outcome = PERFHOST_STEP_AS_USUAL;
        unwinder.call(&perfhost_unwinder::step, state, &frame, &outcome);
        require(outcome <= PERFHOST_STEP_OTHER_STACK, "`step` gave no PERFHOST_STEP_*");
      }
      table.close(state);
    }
  }

  void option() const {
    const auto holds = [](const char* text, const char* pattern, const char* fault) {
      require(matches(text, pattern), fault);
    };
    holds(provider_.name, "^[[:alnum:]][[:alnum:]_.-]*$",
          "its name is not a word without dashes in front");
    holds(provider_.aliases, "^[[:alnum:]]?$", "its alias is not one letter");
    holds(provider_.selector, "^[^ /]+/[0-9]+( .+)?$",
          "its selector is not an interface id and then any name for its value");
    holds(provider_.summary, ".", "it has no help");
  }

  Host host_;
  perfhost_provider provider_;
  std::string recording_;
};

}  // namespace

std::string find_fault(const Host& host, const perfhost_provider& provider) {
  if (provider.problem != nullptr) return provider.problem;
  const frontend::Scratch scratch;
  const auto work = [&]() -> frontend::Outcome {
    dup2(kernel::OutputFile("/dev/null").descriptor().get(), STDOUT_FILENO);
    const auto recording = scratch.path() + "/perf.data";
    write_trial_recording(recording);
    const auto status = guarded([&] { Checks(host, provider, recording).run(); });
    if (status.code == 0) return {};
    return {1, status.message != nullptr ? status.message : "it failed"};
  };
  return frontend::try_in_child(scratch, most_seconds, work).reason;
}

}  // namespace perfhost::plugins
