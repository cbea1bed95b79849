#include "sample_dicts.hpp"

#include <fmt/format.h>

#include "engine/dump/value_text.hpp"
#include "frontend/scripting/data_source_text.hpp"
#include "frontend/scripting/flow_text.hpp"

namespace perfhost::script::python {
namespace {

py::object copy_of(const py::object& dictionary) { return owned(PyDict_Copy(dictionary.ptr())); }

py::dict dictionary_of(std::initializer_list<std::pair<const char*, Value>> items) {
  py::dict dictionary;
  for (const auto& [key, value] : items) put(dictionary, key, value);
  return dictionary;
}

auto& grown_to(auto& items, std::size_t index) {
  if (index >= items.size()) items.resize(2 * index + 1);
  return items[index];
}

std::string name_and_offset(const Place& place) {
  if (place.symbol == nullptr) return "[unknown]";
  return fmt::format("{}+{:#x}", place.name, place.offset - place.symbol->start);
}

}  // namespace

const py::object& SampleDicts::thread_name() {
  auto& name = grown_to(thread_names_, sample_.batch().thread[sample_.row()]);
  return name ? name : name = text(sample_.thread().name);
}

SampleDicts::FramePattern SampleDicts::make_frame(const Place& place) {
  FramePattern pattern{dictionary_of({{"ip", place.address}}), {}, place.address};
  if (const auto* symbol = place.symbol) {
    pattern.symbol = dictionary_of({{"start", symbol->start},
                                    {"end", symbol->start + symbol->length},
                                    {"binding", sample_.binding(place)},
                                    {"name", place.name}});
    put(pattern.frame, keys_.symbol, pattern.symbol);
    put(pattern.frame, "sym_off", place.offset - symbol->start);
    auto& recording = sample_.recording();
    if (recording.catalog().locations[place.location].inline_level != 0) {
      const auto [path, line] = recording.names().source_line(place.location);
      put(pattern.frame, "sym_srcline",
          fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line));
    }
  }
  if (place.file != nullptr) put(pattern.frame, "dso", script_name_of(*place.file));
  return pattern;
}

py::object SampleDicts::call_chain() {
  const auto places = sample_.frames();
  py::list chain(places.size());
  for (Py_ssize_t index = 0; const auto& place : places) {
    auto& pattern = grown_to(frames_, place.location);
    if (!pattern.frame) pattern = make_frame(place);
    auto frame = copy_of(pattern.frame);
    if (place.address != pattern.address) put(frame, keys_.ip, place.address);
    if (pattern.symbol) put(frame, keys_.symbol, copy_of(pattern.symbol));
    PyList_SET_ITEM(chain.ptr(), index++, frame.release().ptr());
  }
  return chain;
}

const SampleDicts::EventPattern& SampleDicts::event_pattern() {
  auto& pattern = events_[sample_.event_id()];
  if (pattern.name) return pattern;
  const auto& attributes = sample_.event().attributes;
  py::dict zeros;
  for (const auto* key : {"pid", "tid", "cpu", "ip", "time", "period", "phys_addr", "addr"})
    put(zeros, key, 0);
  if ((attributes.read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) != 0) put(zeros, "time_enabled", 0);
  if ((attributes.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) != 0) put(zeros, "time_running", 0);
  for (const auto* key :
       {"values", "weight", "transaction", "datasrc", "datasrc_decode", "cpumode"})
    put(zeros, key, 0);
  return pattern = {text(sample_.event().name),
                    py::bytes(reinterpret_cast<const char*>(&attributes), sizeof(attributes)),
                    zeros};
}

void SampleDicts::put_place(py::handle dictionary, const PlaceKeys& keys, const Place& place) {
  if (place.file != nullptr) {
    const auto [start, end] = sample_.mapped_range(place);
    put(dictionary, keys.file, script_name_of(*place.file));
    put(dictionary, keys.build_id, build_id_text(*place.file));
    put(dictionary, keys.start, start);
    put(dictionary, keys.end, end);
  }
  if (place.symbol != nullptr) {
    put(dictionary, keys.symbol, place.name);
    put(dictionary, keys.offset, place.offset - place.symbol->start);
  }
}

// Each counter is (id, value), and then the number of lost samples if the event asks for that.
void SampleDicts::put_counters(py::handle dictionary) {
  const auto& attributes = sample_.record_attributes();
  const auto has = [&](std::uint64_t part) { return (attributes.read_format & part) != 0; };
  const bool is_read = (attributes.sample_type & PERF_SAMPLE_READ) != 0;
  const auto record = sample_.record();
  auto words = record ? record->body() : kernel::ByteReader({}, kernel::ByteOrder::native);
  if (record) words.bytes(sample_.layout().head_size() - kernel::record_header_size);
  const auto word_if = [&](bool is_there) { return is_read && is_there ? words.u64() : 0; };

  const std::uint64_t first = word_if(true);
  if (is_read && has(PERF_FORMAT_TOTAL_TIME_ENABLED)) put(dictionary, "time_enabled", words.u64());
  if (is_read && has(PERF_FORMAT_TOTAL_TIME_RUNNING)) put(dictionary, "time_running", words.u64());
  py::list values;
  for (std::uint64_t left = has(PERF_FORMAT_GROUP) ? first : 1; left != 0; --left) {
    const std::uint64_t value = has(PERF_FORMAT_GROUP) ? words.u64() : first;
    const std::uint64_t id = word_if(has(PERF_FORMAT_ID));
    values.append(has(PERF_FORMAT_LOST) ? py::make_tuple(id, value, word_if(true))
                                        : py::make_tuple(id, value));
  }
  put(dictionary, keys_.values, values);
}

py::object SampleDicts::numbers() {
  const auto& details = sample_.details();
  const std::uint32_t row = sample_.row();
  auto dictionary = copy_of(event_pattern().numbers);
  const auto put_unless_zero = [&](const Key& key, std::uint64_t number) {
    if (number != 0) put(dictionary, key, number);
  };
  put(dictionary, keys_.pid, sample_.thread().pid);
  put(dictionary, keys_.tid, sample_.thread().tid);
  put_unless_zero(keys_.cpu, static_cast<std::uint32_t>(sample_.cpu()));
  put_unless_zero(keys_.ip, sample_.ip());
  put_unless_zero(keys_.time, sample_.time());
  put_unless_zero(keys_.period, sample_.period());
  put_unless_zero(keys_.physical_address, details.physical_address[row]);
  put_unless_zero(keys_.address, details.address[row]);
  put_unless_zero(keys_.weight, details.weight[row]);
  put_unless_zero(keys_.transaction, details.transaction[row]);
  put_unless_zero(keys_.source, sample_.data_source());
  put_unless_zero(keys_.mode,
                  static_cast<std::uint8_t>(sample_.misc() & PERF_RECORD_MISC_CPUMODE_MASK));
  auto& source = data_sources_[sample_.data_source()];
  if (!source) source = text(describe_data_source(sample_.data_source()));
  put(dictionary, keys_.source_text, source);
  put_counters(dictionary);
  if (const std::uint32_t flow = sample_.flow()) {
    put(dictionary, "flags", text(flow_letters(flow)));
    put(dictionary, "flags_disp", text(describe_flow(flow)));
  }
  if (const auto target = sample_.target()) {
    put(dictionary, "addr_correlates_sym", true);
    put_place(dictionary, keys_.target, *target);
  }
  return dictionary;
}

void SampleDicts::put_branches(py::handle dictionary) {
  py::list plain;
  py::list named;
  for (const auto& branch : sample_.details().branches_of(sample_.row())) {
    const auto is = [&](std::uint64_t flag) { return (branch.flags & flag) != 0; };
    const auto from = sample_.place(LocationId(branch.from), branch.from_ip);
    const auto to = sample_.place(LocationId(branch.to), branch.to_ip);
    const auto file_of = [](const Place& place) {
      return place.file != nullptr ? script_name_of(*place.file).c_str() : "[unknown]";
    };
    plain.append(
        dictionary_of({{"from", from.address},
                       {"to", to.address},
                       {"mispred", is(PERFHOST_BRANCH_MISPREDICTED)},
                       {"predicted", is(PERFHOST_BRANCH_PREDICTED)},
                       {"in_tx", is(PERFHOST_BRANCH_IN_TRANSACTION)},
                       {"abort", is(PERFHOST_BRANCH_ABORT)},
                       {"cycles", branch.flags >> PERFHOST_BRANCH_CYCLES_SHIFT & UINT16_MAX},
                       {"from_dsoname", file_of(from)},
                       {"to_dsoname", file_of(to)}}));
    const char* otherwise = is(PERFHOST_BRANCH_MISPREDICTED) ? "M" : "-";
    named.append(dictionary_of({{"from", name_and_offset(from)},
                                {"to", name_and_offset(to)},
                                {"pred", is(PERFHOST_BRANCH_PREDICTED) ? "P" : otherwise},
                                {"in_tx", is(PERFHOST_BRANCH_IN_TRANSACTION) ? "X" : "-"},
                                {"abort", is(PERFHOST_BRANCH_ABORT) ? "A" : "-"}}));
  }
  put(dictionary, keys_.branches, plain);
  put(dictionary, keys_.named_branches, named);
}

void SampleDicts::put_registers(py::handle dictionary) {
  const auto& attributes = sample_.record_attributes();
  if ((attributes.sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER)) == 0) return;
  const auto describe = [&](std::uint64_t mask, const kernel::Words& values) {
    auto& names = register_names_[mask];
    if (names.empty()) {
      names = dump::register_names(sample_.recording().architecture(), mask);
    }
    std::string words;
    for (std::size_t index = 0; index < values.size(); ++index) {
      fmt::format_to(std::back_inserter(words), "{:>5}:{:#x} ", names[index], values[index]);
    }
    return words;
  };
  const auto tail = sample_.tail();
  put(dictionary, "iregs", describe(attributes.sample_regs_intr, tail.interrupt_registers.values));
  put(dictionary, "uregs", describe(attributes.sample_regs_user, tail.user_registers.values));
}

py::object SampleDicts::code_pattern() {
  const auto place = sample_.code();
  const auto mapped = sample_.mapped_range(place);
  auto& pattern = grown_to(code_, place.location);
  if (!pattern.whole) {
    pattern.whole = dictionary_of(
        {{"ev_name", 0}, {"attr", 0}, {"sample", 0}, {"raw_buf", Bytes()}, {"comm", 0}});
    put_place(pattern.whole, keys_.code, place);
    for (const auto* key : {"callchain", "brstack", "brstacksym", "iregs", "uregs"})
      put(pattern.whole, key, "");
  }
  if (std::exchange(pattern.mapped, mapped) != mapped && place.file != nullptr) {
    put(pattern.whole, keys_.code.start, mapped.first);
    put(pattern.whole, keys_.code.end, mapped.second);
  }
  if (std::exchange(pattern.event, sample_.event_id()) != sample_.event_id()) {
    put(pattern.whole, "ev_name", event_pattern().name);
    put(pattern.whole, "attr", event_pattern().attributes);
  }
  return pattern.whole;
}

py::object SampleDicts::whole_sample(const py::object& chain) {
  auto whole = copy_of(code_pattern());
  put(whole, keys_.sample, numbers());
  if (!sample_.payload().empty()) put(whole, keys_.payload, Bytes{sample_.payload()});
  put(whole, keys_.name, thread_name());
  put(whole, keys_.chain, chain);
  put_branches(whole);
  put_registers(whole);
  return whole;
}

}  // namespace perfhost::script::python
