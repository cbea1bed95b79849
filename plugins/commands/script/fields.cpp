#include "fields.hpp"

#include <fmt/format.h>
#include <perfhost/decoder.h>
#include <perfhost/sort_key.h>

#include <algorithm>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>
#include <span>

namespace perfhost::script {
namespace {

struct Description {
  std::string_view name;
  std::uint64_t needs = 0;  // Any of these.
  std::string_view needed_name;
  std::string_view record_flag;  // None for what `record` always takes.

  bool is_missing_from(const events::Event& recorded) const {
    return needs != 0 && (recorded.attributes.sample_type & needs) == 0;
  }
};

constexpr std::array<Description, field_count> descriptions = {{
    {"comm"},
    {"pid", PERF_SAMPLE_TID, "TID"},
    {"tid", PERF_SAMPLE_TID, "TID"},
    {"cpu", PERF_SAMPLE_CPU, "CPU", "--sample-cpu"},
    {"time", PERF_SAMPLE_TIME, "TIME", "--timestamp"},
    {"period"},
    {"event"},
    {"ip", PERF_SAMPLE_IP, "IP"},
    {"sym", PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, "IP"},
    {"symoff", PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, "IP"},
    {"dso", PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, "IP"},
    {"srcline", PERF_SAMPLE_IP, "IP"},
    {"trace"},
    {"synth"},
    {"misc"},
    {"tod", PERF_SAMPLE_TIME, "TIME", "--timestamp"},
    {"flags"},
    {"addr", PERF_SAMPLE_ADDR, "ADDR", "-d"},
    {"data_src", PERF_SAMPLE_DATA_SRC, "DATA_SRC", "-d"},
    {"weight", PERF_SAMPLE_WEIGHT_TYPE, "WEIGHT", "-W"},
    {"ins_lat", PERF_SAMPLE_WEIGHT_STRUCT, "WEIGHT_STRUCT", "-W"},
    {"iregs", PERF_SAMPLE_REGS_INTR, "IREGS", "--intr-regs"},
    {"uregs", PERF_SAMPLE_REGS_USER, "UREGS", "--user-regs"},
    {"brstack"},
    {"brstacksym"},
    {"brstackoff"},
    {"bpf-output"},
    {"insnlen", PERF_SAMPLE_IP, "IP"},
    {"insn", PERF_SAMPLE_IP, "IP"},
    {"phys_addr", PERF_SAMPLE_PHYS_ADDR, "PHYS_ADDR", "--phys-data"},
    {"data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, "DATA_PAGE_SIZE", "--data-page-size"},
    {"code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE, "CODE_PAGE_SIZE", "--code-page-size"},
    {"srccode", PERF_SAMPLE_IP, "IP"},
    {"callindent"},
    {"disasm", PERF_SAMPLE_IP, "IP"},
    {"brstackinsn"},
    {"brstackinsnlen"},
    {"brstackdisasm"},
    {"ipc"},
    {"metric"},
}};

constexpr std::size_t synthesized = PERF_TYPE_MAX + 1;

constexpr auto unsupported_fields = std::to_array<std::string_view>({"machine_pid", "vcpu"});

Fields fields_of(std::initializer_list<Field> list) {
  Fields fields;
  for (const Field field : list) fields.set(field);
  return fields;
}

// Nothing for a name that is no field's.
std::optional<Fields> parse_field(std::string_view name, bool is_wanted) {
  const auto* found = std::ranges::find(descriptions, name, &Description::name);
  if (found != descriptions.end())
    return Fields().set(static_cast<std::size_t>(found - descriptions.begin()));
  if (std::ranges::count(unsupported_fields, name) == 0) return std::nullopt;
  if (is_wanted) throw Error(fmt::format("the field '{}' is not supported", name));
  return Fields();
}

std::size_t parse_type(std::string_view name) {
  if (name == "hw") return PERF_TYPE_HARDWARE;
  if (name == "sw") return PERF_TYPE_SOFTWARE;
  if (name == "trace") return PERF_TYPE_TRACEPOINT;
  if (name == "raw") return PERF_TYPE_RAW;
  if (name == "break") return PERF_TYPE_BREAKPOINT;
  if (name == "synth") return synthesized;
  throw Error(fmt::format(
      "the type of event '{}' is not one of hw, sw, trace, raw, break and synth", name));
}

}  // namespace

bool has_details(Fields fields, const events::Event& recorded) {
  // The two ends of a branch are alike, and a trace has them by the million.
  if (recorded.is_every_branch() && fields[ip] && !fields[srcline] &&
      (recorded.attributes.sample_type & PERF_SAMPLE_CALLCHAIN) == 0) {
    fields.reset(addr);
  }
  return fields[trace] || fields[synth] || (fields >> misc).any();
}

const FieldChoice::Choice& FieldChoice::choice_for(const events::Event& recorded) const {
  const std::uint32_t type = recorded.attributes.type;
  if (type == PERFHOST_DECODER_EVENT_TYPE) return choices_[synthesized];
  return choices_[std::min<std::uint32_t>(type, PERF_TYPE_MAX)];
}

FieldChoice::FieldChoice() {
  const auto start = fields_of({comm, tid, cpu, time, event});
  choices_.fill({start | fields_of({period, ip, sym, symoff, dso, bpf_output})});
  choices_[PERF_TYPE_TRACEPOINT].chosen = start | fields_of({trace});
  choices_[synthesized].chosen = start | fields_of({ip, sym, symoff, dso, synth});
  choices_[PERF_TYPE_RAW].chosen |=
      fields_of({addr, data_src, weight, ins_lat, phys_addr, data_page_size, code_page_size});
}

void FieldChoice::apply(std::string_view list) {
  std::span<Choice> choices = choices_;
  if (const auto colon = list.find(':'); colon != std::string_view::npos) {
    choices = choices.subspan(parse_type(list.substr(0, colon)), 1);
    list.remove_prefix(colon + 1);
  }
  const auto words = split_list(list);
  const auto is_change = [](const std::string& word) { return word[0] == '+' || word[0] == '-'; };
  if (words.empty() && choices.size() != 1) throw Error("expected a list of fields");
  if (std::ranges::none_of(words, is_change)) {
    std::ranges::fill(choices, Choice{.decided = Fields().set()});
  } else if (!std::ranges::all_of(words, is_change)) {
    throw Error("either every field has a + or -, or none has");
  }
  for (const auto& word : words) {
    const bool is_wanted = word[0] != '-';
    const auto name = word.substr(is_change(word) ? 1 : 0);
    const auto parsed = parse_field(name, is_wanted);
    const Fields field = parsed.value_or(Fields());
    if (!parsed) other_names_.push_back(name);
    for (auto& [chosen, named, decided, keys] : choices) {
      std::erase(keys, name);
      if (!parsed && is_wanted) keys.push_back(name);
      chosen = is_wanted ? chosen | field : chosen & ~field;
      named = is_wanted ? named | field : named & ~field;
      decided |= field;
    }
  }
}

void FieldChoice::require_keys(const Host& host) const {
  if (other_names_.empty()) return;
  std::vector<std::string> known;
  known.reserve(descriptions.size());
  for (const auto& description : descriptions) known.emplace_back(description.name);
  for (const auto& provider : host.providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_SORT_KEY_1) ||
        provider.selector == std::string_view(PERFHOST_KEY_FAMILY))
      continue;
    std::ranges::move(split_list(fmt::format("{},{}", provider.name, provider.aliases)),
                      std::back_inserter(known));
  }
  std::ranges::sort(known);
  known.erase(std::ranges::unique(known).begin(), known.end());
  for (const auto& name : other_names_) {
    if (!std::ranges::binary_search(known, name))
      throw UsageError("option --fields: " + unknown_name_message("field", name, known));
  }
}

bool FieldChoice::has_keys() const {
  return std::ranges::any_of(choices_, [](const Choice& choice) { return !choice.keys.empty(); });
}

Fields FieldChoice::of_any_type() const {
  Fields all;
  for (const auto& choice : choices_) all |= choice.chosen;
  return all;
}

Fields FieldChoice::for_event(const events::Event& recorded, bool with_stacks) const {
  const auto& attributes = recorded.attributes;
  const auto& choice = choice_for(recorded);
  auto fields = choice.chosen;
  if (attributes.type != PERF_TYPE_TRACEPOINT) {
    fields.reset(trace);
  } else if (with_stacks) {
    fields |= fields_of({ip, sym, symoff, dso}) & ~choice.decided;
  }
  if (attributes.type != PERFHOST_DECODER_EVENT_TYPE) fields.reset(synth);
  if (!recorded.is_every_branch()) {
    fields.reset(callindent);
  } else if (Fields(choice.decided).reset(flags).none()) {  // To perf, `flags` is no field.
    fields.set(addr);
  }
  if (attributes.type != PERF_TYPE_SOFTWARE || attributes.config != PERF_COUNT_SW_BPF_OUTPUT) {
    fields.reset(bpf_output);
  }
  for (std::size_t field = 0; field < field_count; ++field) {
    if (descriptions[field].is_missing_from(recorded)) fields.reset(field);
  }
  if (fields[symoff] && choice.named[symoff]) fields.set(sym);
  return fields;
}

bool FieldChoice::leaves_out_cpu(const events::Event& recorded) const {
  return choice_for(recorded).named[cpu] && descriptions[cpu].is_missing_from(recorded) &&
         for_event(recorded, false).any();
}

void FieldChoice::check(const events::Event& recorded) const {
  for (std::size_t field = 0; field < field_count; ++field) {
    const auto& description = descriptions[field];
    if (!choice_for(recorded).named[field] || !description.is_missing_from(recorded)) continue;
    if (field == addr && addresses_are_optional) continue;
    if (field == cpu && leaves_out_cpu(recorded)) continue;
    // Tools such as BOLT match these two sentences.
    auto message =
        fmt::format("Samples for '{}' event do not have {} attribute set. Cannot print '{}' field.",
                    recorded.name, description.needed_name, description.name);
    if (!description.record_flag.empty())
      message += fmt::format(" Record with {} to have it.", description.record_flag);
    throw Error(message);
  }
}

}  // namespace perfhost::script
