#include "recording_rows.hpp"

#include <fmt/format.h>

#include "schema.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/text.hpp"

namespace perfhost::sql {
namespace {

using samples::valid_utf8;

std::int64_t last_key(Database& database, std::string_view table) {
  return database.number(fmt::format("SELECT max(id) FROM {}", table));
}

Cell cell_if(bool is_known, Cell cell) { return is_known ? cell : Cell(); }
Cell unless_zero(std::uint64_t number) { return cell_if(number != 0, number); }
Cell unless_empty(std::string_view text) { return cell_if(!text.empty(), text); }

}  // namespace

Keys::Keys(Database& database, std::string_view table) : last_(last_key(database, table)) {}

RecordingRows::RecordingRows(Database& database, const Profile& profile)
    : database_(database),
      profile_(profile),
      recording_(last_key(database, "recordings") + 1),
      last_sample_(last_key(database, "samples")),
      last_path_(last_key(database, "call_paths")),
      last_field_(last_key(database, "fields")),
      events_(database, "events"),
      threads_(database, "threads"),
      files_(database, "files"),
      symbols_(database, "symbols"),
      locations_(database, "locations"),
      samples_(inserter_for(database, "samples")),
      counts_(inserter_for(database, "sample_counts")),
      branches_(inserter_for(database, "branches")),
      fields_(inserter_for(database, "fields")),
      field_values_(inserter_for(database, "field_values")),
      payloads_(profile),
      tree_(profile, [this](std::uint32_t location) { return function_at(location); }) {}

std::uint32_t RecordingRows::function_at(std::uint32_t location) {
  const std::uint32_t function = profile_.function(location).id;
  places_[function] = location;
  return function;
}

void RecordingRows::write(const Samples& samples) {
  sums_.add(samples);
  for (const auto sample : samples) {
    samples_->add({++last_sample_, events_(sample.event), threads_(sample.thread),
                   locations_(sample.location), path_key(tree_.add(sample.stack, sample.location)),
                   unless_zero(sample.time), cell_if(sample.cpu >= 0, sample.cpu), sample.period,
                   sample.ip, unless_zero(sample.address), unless_zero(sample.weight),
                   unless_zero(sample.data_source)});
    if (sample.count != 1) counts_->add({last_sample_, sample.count});
    if (!sample.payload.empty()) add_fields(sample);
    add_branches(sample);
  }
}

std::int64_t RecordingRows::first_field_key(std::uint32_t event) {
  if (first_fields_[event] != 0) return first_fields_[event];
  first_fields_[event] = last_field_ + 1;
  for (const auto& field : payloads_.fields(event)) {
    fields_->add({++last_field_, events_(event), valid_utf8(field.name), valid_utf8(field.type)});
  }
  return first_fields_[event];
}

void RecordingRows::add_fields(const Sample& sample) {
  std::int64_t key = first_field_key(sample.event);
  for (const auto& field : payloads_.fields(sample.event)) {
    const auto value = profile_.field_value(sample, field.index);
    if (field.kind == PERFHOST_FIELD_TEXT) {
      field_values_->add({last_sample_, key, 0, {}, valid_utf8(value.bytes)});
    } else if (field.kind == PERFHOST_FIELD_ARRAY) {
      int position = 0;
      for (const std::uint64_t element : value.elements) {
        field_values_->add({last_sample_, key, position++, element, {}});
      }
    } else {
      field_values_->add({last_sample_, key, 0, value.integer, {}});
    }
    ++key;
  }
}

void RecordingRows::add_branches(const Sample& sample) {
  int position = 0;
  for (const auto& branch : sample.branches) {
    const auto verdict = branch.flags & (PERFHOST_BRANCH_MISPREDICTED | PERFHOST_BRANCH_PREDICTED);
    branches_->add({last_sample_, position++, locations_(branch.from), locations_(branch.to),
                    cell_if(verdict != 0, (verdict & PERFHOST_BRANCH_MISPREDICTED) != 0),
                    unless_zero(cycles_of(branch))});
  }
}

void RecordingRows::fill(std::string_view table, const auto& add_rows) {
  const auto rows = inserter_for(database_, table);
  add_rows(*rows);
  rows->flush();
}

// A table comes before those that it refers to, which then know all their rows in use.
void RecordingRows::end() {
  for (const auto* rows : {&samples_, &counts_, &branches_, &fields_, &field_values_})
    (*rows)->flush();
  add_costs_and_events();
  add_call_paths();
  add_code();
  add_recording_and_threads();
}

void RecordingRows::add_costs_and_events() {
  ById<Weight> wholes;
  fill("call_path_costs", [&](Inserter& rows) {
    for (const auto& [event, node, self, total] : path_costs(tree_, sums_.take())) {
      if (node == CallTree::root) {
        wholes[event] = total;
      } else {
        rows.add({path_key(node), events_(event), self.samples, self.period, total.samples,
                  total.period});
      }
    }
  });
  fill("events", [&](Inserter& rows) {
    for (const std::uint32_t id : events_.used()) {
      const auto event = profile_.event(id);
      rows.add({events_(id), recording_, valid_utf8(event.name), event.type, event.config,
                wholes[id].samples, wholes[id].period});
    }
  });
}

void RecordingRows::add_call_paths() {
  const auto is_recursive = samples::Recursion(tree_).find(std::identity());
  std::vector<std::uint32_t> depths(tree_.size());
  fill("call_paths", [&](Inserter& rows) {
    for (std::uint32_t node = 1; node < tree_.size(); ++node) {
      const auto [parent, symbol] = tree_[node];
      depths[node] = depths[parent] + 1;
      rows.add({path_key(node), cell_if(parent != CallTree::root, path_key(parent)),
                symbols_(symbol), depths[node], is_recursive[node]});
    }
  });
}

void RecordingRows::add_code() {
  fill("locations", [&](Inserter& rows) {
    for (const std::uint32_t id : locations_.used()) {
      const auto location = profile_.location(id);
      const auto source = profile_.source_line(id);
      rows.add({locations_(id), symbols_(function_at(id)), location.address,
                unless_empty(valid_utf8(source.path)), unless_zero(source.line)});
    }
  });
  fill("symbols", [&](Inserter& rows) {
    for (const std::uint32_t id : symbols_.used()) {
      const auto function = profile_.function(places_[id]);
      const auto symbol = profile_.symbol(function.symbol);
      const auto name = samples::is_nameless_function(symbol)
                            ? samples::label_of_nameless(profile_, symbol)
                            : std::string(function.name);
      rows.add({symbols_(id), files_(symbol.file), valid_utf8(name),
                cell_if(!symbol.inlined, symbol.start), unless_zero(symbol.length),
                symbol.mode == PERFHOST_MODE_KERNEL || symbol.mode == PERFHOST_MODE_GUEST_KERNEL,
                symbol.inlined});
    }
  });
  fill("files", [&](Inserter& rows) {
    for (const std::uint32_t id : files_.used()) {
      const auto file = profile_.file(id);
      rows.add({files_(id), recording_, valid_utf8(file.path), valid_utf8(file.name),
                unless_empty(samples::hexadecimal(file.build_id))});
    }
  });
}

void RecordingRows::add_recording_and_threads() {
  fill("threads", [&](Inserter& rows) {
    for (const std::uint32_t id : threads_.used()) {
      const auto thread = profile_.thread(id);
      rows.add({threads_(id), recording_, thread.pid, thread.tid, valid_utf8(thread.name)});
    }
  });
  fill("recordings", [&](Inserter& rows) {
    const auto fact = [&](const char* name) { return unless_empty(profile_.fact(name)); };
    rows.add({recording_, fact("path"), fact("host"), fact("release"), fact("architecture"),
              fact("cpu"), fact("command")});
  });
  fill("recording_notes", [&](Inserter& rows) {
    int position = 0;
    for (const auto& note : profile_.notes()) {
      rows.add({recording_, position++, note.title, valid_utf8(note.text), unless_empty(note.fix)});
    }
  });
}

}  // namespace perfhost::sql
