#pragma once

#include <unordered_map>

#include "reading.hpp"

namespace perfhost::host::python {

// Makes a Sample of each sample. All that cannot change is made once for its id, and shared.
class SampleIterator {
 public:
  explicit SampleIterator(std::unique_ptr<Pass> pass)
      : pass_(std::move(pass)), profile_(pass_->recording()->profile()) {}

  py::object next() {
    if (!batch_ || row_ == batch_->size()) read_batch();
    if (!batch_) throw py::stop_iteration();
    const auto sample = (*batch_)[row_++];
    const auto& event = event_of(sample.event);
    const auto& thread = thread_of(sample.thread);
    const py::tuple place = frame_at(sample.location);
    return make(sample_type_,
                {event.name, py::int_(sample.time), py::int_(sample.period), py::int_(sample.cpu),
                 thread.pid, thread.tid, thread.name, py::int_(sample.ip), place[0], place[1],
                 py::int_(sample.address), stack_of(sample.stack), fields_of(sample, event)});
  }

 private:
  static constexpr std::size_t most_kept_stacks = 1 << 16;

  struct KnownEvent {
    py::object name;
    std::vector<std::pair<py::object, EventField>> fields;
  };

  struct KnownThread {
    py::object pid, tid, name;
  };

  void read_batch() {
    // A loop in C, such as list(), would not notice Ctrl-C by itself.
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    batch_.reset();
    row_ = 0;
    if (auto* recording = pass_->recording()) batch_ = recording->read();
    if (!batch_) pass_->finish();
  }

  // A named tuple, without the cost of calling its constructor.
  static py::object make(const py::object& type, std::initializer_list<py::object> items) {
    auto* raw_type = reinterpret_cast<PyTypeObject*>(type.ptr());
    auto tuple = py::reinterpret_steal<py::object>(raw_type->tp_alloc(raw_type, std::ssize(items)));
    if (!tuple) throw py::error_already_set();
    for (Py_ssize_t index = 0; const auto& item : items) {
      PyTuple_SET_ITEM(tuple.ptr(), index++, item.inc_ref().ptr());
    }
    return tuple;
  }

  template <typename Known>
  static Known& slot(std::vector<Known>& all, std::size_t id) {
    if (id >= all.size()) all.resize(2 * id + 1);
    return all[id];
  }

  const KnownEvent& event_of(std::uint32_t id) {
    auto& event = slot(events_, id);
    if (event.name) return event;
    for (const auto& field : profile_.fields(id)) {
      if (!field.name.starts_with("common_")) event.fields.emplace_back(text(field.name), field);
    }
    event.name = text(profile_.event(id).name);
    return event;
  }

  const KnownThread& thread_of(std::uint32_t id) {
    auto& known = slot(threads_, id);
    if (known.name) return known;
    const auto thread = profile_.thread(id);
    return known = {py::int_(thread.pid), py::int_(thread.tid), text(thread.name)};
  }

  py::object frame_at(std::uint32_t id) {
    auto& frame = slot(frames_, id);
    if (frame) return frame;
    const auto location = profile_.location(id);
    const auto symbol = profile_.symbol(location.symbol);
    const auto path = profile_.file(location.file).path;
    return frame = make(frame_type_, {symbol.unknown ? py::none() : text(symbol.name),
                                      path == "[unknown]" ? py::none() : text(path),
                                      py::int_(location.address), py::bool_(symbol.inlined)});
  }

  py::object stack_of(std::uint32_t id) {
    if (const auto found = stacks_.find(id); found != stacks_.end()) return found->second;
    py::list frames;
    for (std::uint32_t rest = id; rest != PERFHOST_NO_STACK;) {
      const auto [location, caller] = profile_.frame(rest);
      for (const std::uint32_t level : profile_.expand_inlines(location))
        frames.append(frame_at(level));
      rest = caller;
    }
    if (stacks_.size() == most_kept_stacks) stacks_.clear();
    return stacks_[id] = py::tuple(frames);
  }

  py::object fields_of(const Sample& sample, const KnownEvent& event) const {
    py::dict fields;
    for (const auto& [name, field] : event.fields) {
      const auto [integer, bytes, elements] = profile_.field_value(sample, field.index);
      if (field.kind == PERFHOST_FIELD_TEXT) {
        fields[name] = text(bytes);
      } else if (field.kind == PERFHOST_FIELD_ARRAY) {
        fields[name] = py::bytes(bytes.data(), bytes.size());
      } else if (field.kind == PERFHOST_FIELD_SIGNED) {
        fields[name] = static_cast<std::int64_t>(integer);
      } else {
        fields[name] = integer;
      }
    }
    return fields;
  }

  std::unique_ptr<Pass> pass_;
  Profile profile_;
  std::optional<Samples> batch_;
  std::uint32_t row_ = 0;
  py::object sample_type_ = py::module_::import("perfhost._native").attr("Sample");
  py::object frame_type_ = py::module_::import("perfhost._native").attr("Frame");
  std::vector<KnownEvent> events_;
  std::vector<KnownThread> threads_;
  std::vector<py::object> frames_;  // By location.
  std::unordered_map<std::uint32_t, py::object> stacks_;
};

}  // namespace perfhost::host::python
