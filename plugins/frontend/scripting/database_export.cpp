#include "frontend/scripting/database_export.hpp"

#include <algorithm>

#include "frontend/scripting/record_handlers.hpp"

namespace perfhost::script {
namespace {

constexpr std::uint64_t machine_row = 1;  // Guests are not told apart from their host.
constexpr std::uint32_t decoded_event_type = 0x8000'0000;
constexpr std::uint32_t guest_exit = 2 * PERFHOST_FLOW_GUEST_ENTRY;

// The columns are signed, and the scripts pack them so.
std::int64_t as_signed(std::uint64_t value) { return static_cast<std::int64_t>(value); }

// The row of the key, and whether it is new.
std::pair<std::uint64_t, bool> row_in(auto& rows, const auto& key) {
  const auto [entry, is_new] = rows.try_emplace(key, rows.size() + 1);
  return {entry->second, is_new};
}

bool marks_execs(const query::Recording& recording) {
  return std::ranges::any_of(recording.events(),
                             [](const auto& event) { return event.attributes.comm_exec != 0; });
}

}  // namespace

DatabaseExport::DatabaseExport(CurrentSample& sample, Functions& functions, Wishes wishes)
    : sample_(sample),
      functions_(functions),
      wishes_(wishes),
      threads_(functions, machine_row, marks_execs(sample.recording())),
      paths_(functions),
      calls_(functions, paths_) {
  write_branch_types();
}

void DatabaseExport::write_branch_types() {
  constexpr std::uint32_t jump = PERFHOST_FLOW_BRANCH;
  constexpr std::uint32_t call = jump | PERFHOST_FLOW_CALL;
  constexpr std::uint32_t back = jump | PERFHOST_FLOW_RETURN;
  constexpr std::uint32_t begin = PERFHOST_FLOW_TRACE_BEGIN;
  constexpr std::uint32_t end = PERFHOST_FLOW_TRACE_END;
  const std::pair<std::uint32_t, std::string> types[] = {
      {0, "no branch"},
      {call, "call"},
      {back, "return"},
      {jump | PERFHOST_FLOW_CONDITIONAL, "conditional jump"},
      {jump, "unconditional jump"},
      {call | PERFHOST_FLOW_INTERRUPT, "software interrupt"},
      {back | PERFHOST_FLOW_INTERRUPT, "return from interrupt"},
      {call | PERFHOST_FLOW_SYSTEM_CALL, "system call"},
      {back | PERFHOST_FLOW_SYSTEM_CALL, "return from system call"},
      {jump | PERFHOST_FLOW_ASYNCHRONOUS, "asynchronous branch"},
      {call | PERFHOST_FLOW_ASYNCHRONOUS | PERFHOST_FLOW_INTERRUPT, "hardware interrupt"},
      {jump | PERFHOST_FLOW_ABORT, "transaction abort"},
      {jump | begin, "trace begin"},
      {jump | end, "trace end"},
      {call | PERFHOST_FLOW_GUEST_ENTRY, "vm entry"},
      {call | guest_exit, "vm exit"}};
  for (const auto& [bits, name] : types) functions_.call("branch_type_table", {bits, name});
  for (const auto& [bits, name] : types) {
    if (bits == jump || (bits & (begin | end)) != 0) continue;
    functions_.call("branch_type_table", {bits | begin, "trace begin / " + name});
    functions_.call("branch_type_table", {bits | end, name + " / trace end"});
  }
}

void DatabaseExport::write_machine() {
  if (!std::exchange(has_machine_, true)) functions_.call("machine_table", {machine_row, -1, ""});
}

std::uint64_t DatabaseExport::event_row() {
  const auto [row, is_new] = row_in(events_, sample_.event_id());
  if (is_new) functions_.call("evsel_table", {row, sample_.event().name});
  return row;
}

DatabaseExport::PlaceRows DatabaseExport::rows_of(const Place& place) {
  if (place.file == nullptr) return {};
  auto& recording = sample_.recording();
  const auto [file, is_new_file] =
      row_in(files_, recording.catalog().locations[place.location].file);
  if (is_new_file) {
    functions_.call("dso_table", {file, machine_row, place.file->name, place.file->path,
                                  build_id_text(*place.file)});
  }
  const bool has_name = place.symbol != nullptr;
  const std::uint64_t start = has_name ? place.symbol->start : place.offset;
  const std::uint32_t id = recording.names().symbol_of(place.location);
  const auto [symbol, is_new_symbol] = row_in(symbols_, std::pair(id, start));
  if (is_new_symbol) {
    functions_.call("symbol_table", {symbol, file, as_signed(start),
                                     as_signed(start + (has_name ? place.symbol->length : 0)),
                                     sample_.binding(place), has_name ? place.name : "unknown"});
  }
  return {file, symbol, place.offset - start};
}

std::uint64_t DatabaseExport::call_path_row() {
  const auto frames = sample_.frames();
  if (frames.empty()) return 0;
  CallPaths::Path path = CallPaths::root;
  for (std::size_t left = frames.size(); left != 0; --left) {
    const auto& frame = frames[left - 1];
    path = paths_.extend(path, {rows_of(frame).symbol, frame.address, frame.in_kernel});
  }
  return paths_.row_of(path);
}

void DatabaseExport::write_sample() {
  const std::uint64_t event = event_row();
  write_machine();
  const auto& thread = sample_.thread();
  const auto owner = threads_.rows_of(thread.pid, thread.tid);
  const std::uint64_t row = ++last_sample_;
  const auto from = sample_.code();
  const auto code = rows_of(from);
  const std::uint64_t path = wishes_.call_chains ? call_path_row() : 0;
  const auto to = sample_.target();
  const auto target = to ? rows_of(*to) : PlaceRows();
  const std::uint32_t flow = sample_.flow();
  if (to && wishes_.calls) {
    calls_.follow({.owner = owner,
                   .is_leaders = thread.pid == thread.tid,
                   .from = {code.symbol, from.address, from.in_kernel},
                   .to = {target.symbol, to->address, to->in_kernel},
                   .starts_function = target.symbol != 0 && target.offset == 0,
                   .flow = flow,
                   .next = from.address + (flow != 0 ? sample_.instruction().size() : 0),
                   .time = sample_.time(),
                   .sample = row});
  }
  const auto& details = sample_.details();
  const auto detail = [&](const auto& column) { return as_signed(column[sample_.row()]); };
  // clang-format off
  functions_.call("sample_table", {
      row, event, machine_row, owner.thread, owner.program,
      code.file, code.symbol, as_signed(code.offset), as_signed(from.address),
      as_signed(sample_.time()), sample_.cpu(),
      target.file, target.symbol, as_signed(target.offset), detail(details.address),
      as_signed(sample_.period()), detail(details.weight), detail(details.transaction),
      as_signed(sample_.data_source()),
      flow & ~PERFHOST_FLOW_IN_TRANSACTION, (flow & PERFHOST_FLOW_IN_TRANSACTION) != 0 ? 1 : 0,
      path, /*instructions*/ 0, /*cycles*/ 0, flow});
  // clang-format on
  if (const auto& attributes = sample_.event().attributes; attributes.type == decoded_event_type) {
    functions_.call("synth_data", {row, attributes.config, Bytes{sample_.payload()}});
  }
}

void DatabaseExport::follow(kernel::Record record, const kernel::Trailer& origin) {
  if (record.type() >= perfdata::first_tool_record) return;

  threads_.follow(record, origin.time);
  const auto change = ContextSwitch::parse(record);
  if (!change) return;
  write_machine();
  const auto rows_if_known = [this](std::int32_t pid, std::int32_t tid) {
    return threads_.is_named(tid) ? threads_.rows_of(pid, tid) : ThreadRows::Rows();
  };
  auto out = rows_if_known(origin.pid, origin.tid);
  auto in = rows_if_known(change->other_pid, change->other_tid);
  // The idle thread counts only beside one that was recorded.
  if ((out.thread == 0 || origin.tid == 0) && (in.thread == 0 || change->other_tid == 0)) return;
  if (!change->is_out) std::swap(out, in);
  functions_.call(
      "context_switch_table",
      {++last_switch_, machine_row, as_signed(origin.time), origin.cpu, out.thread, out.program,
       in.thread, in.program, (change->is_out ? 1 : 0) | (change->is_forced ? 2 : 0)});
}

}  // namespace perfhost::script
