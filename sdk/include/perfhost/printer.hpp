// For commands: prints tables and samples through a format plugin.
#pragma once

#include <perfhost/format.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/table.hpp>
#include <perfhost/table_builder.hpp>
#include <system_error>

namespace perfhost {

[[noreturn]] inline void throw_output_error() {
  // The reader has all that it wanted: end as quietly as SIGPIPE would.
  if (errno == EPIPE) throw Error("", 128 + SIGPIPE);
  throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

inline void write_to(std::FILE* file, std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) throw_output_error();
}

inline void flush(std::FILE* file) {
  if (std::fflush(file) != 0) throw_output_error();
}

inline void write_stdout(std::string_view bytes) { write_to(stdout, bytes); }
inline void flush_stdout() { flush(stdout); }

struct PrintSettings {
  std::string format = "text";
  std::string separator;
  bool quiet = false;
  std::FILE* file = stdout;
  std::string destination;  // The name of `file`, or of what the format is to open.
  bool wants_colour = false;
};

class Printer {
 public:
  Printer(const Host& host, PrintSettings settings)
      : settings_(std::move(settings)),
        format_(host.load<perfhost_format>(PERFHOST_FORMAT_1, settings_.format)) {
    if (format_.table.destroy == nullptr || !(takes_tables() || takes_samples())) {
      format_.fail("it lacks a required function");
    }
    if (!settings_.separator.empty()) {
      require(PERFHOST_FORMAT_SEPARATOR, "a field separator");
      output_.separator = settings_.separator.c_str();
    }
    output_.quiet = settings_.quiet ? 1 : 0;
    output_.wants_colour = settings_.wants_colour ? 1 : 0;
    output_.host = host.get();
    output_.self = this;
    output_.destination = settings_.destination.empty() ? nullptr : settings_.destination.c_str();
    output_.write = [](void* self, const char* data, std::size_t length) {
      return guarded([&] { static_cast<Printer*>(self)->write({data, length}); });
    };
    call(&perfhost_format::create, &output_, &state_);
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer() { format_.table.destroy(state_); }

  bool can(std::uint32_t ability) const { return (format_.table.abilities & ability) != 0; }
  void require(std::uint32_t ability, const std::string& what) const {
    if (!can(ability)) throw UsageError("format '" + settings_.format + "' cannot show " + what);
  }

  bool takes_tables() const { return format_.table.write_table != nullptr; }
  bool takes_samples() const {
    return format_.table.begin_recording != nullptr && format_.table.write_samples != nullptr;
  }

  void print(const Table& table) {
    if (!takes_tables()) throw UsageError("format '" + settings_.format + "' is for `export`");
    call(&perfhost_format::write_table, state_, table.get());
  }

  // For a table that streams: prints the rows that it has so far. End with print(table.build()).
  void print_part(TableBuilder& table) {
    table.print_part([this](const Table& part) { print(part); });
    flush(settings_.file);
  }

  // Prints the rest of a perfhost::Recording.
  void print_samples(auto& recording) {
    if (!takes_samples()) throw UsageError("format '" + settings_.format + "' cannot show samples");
    const Profile profile = recording.profile();
    call(&perfhost_format::begin_recording, state_, profile.get());
    while (const auto samples = recording.read()) {
      call(&perfhost_format::write_samples, state_, &samples->columns());
      if constexpr (requires { recording.sum_in_slots(TimeSlots()); }) {
        TimeSlots slots;
        if (format_.table.time_slots != nullptr)
          call(&perfhost_format::time_slots, state_, &slots.start, &slots.width);
        if (slots.width != 0) recording.sum_in_slots(slots);
      }
    }
    if (format_.table.end_recording != nullptr) call(&perfhost_format::end_recording, state_);
  }

  void finish() {
    if (format_.table.finish != nullptr) call(&perfhost_format::finish, state_);
    flush(settings_.file);
  }

 private:
  void write(std::string_view bytes) try { write_to(settings_.file, bytes); } catch (...) {
    write_failure_ = std::current_exception();
    throw;
  }

  // A full disk is not the format's fault, and still counts if the format overlooks it.
  void call(auto function, auto... arguments) {
    try {
      format_.call(function, arguments...);
    } catch (const Error&) {
      if (!write_failure_) throw;
    }
    if (write_failure_) std::rethrow_exception(write_failure_);
  }

  PrintSettings settings_;
  Loaded<perfhost_format> format_;
  std::exception_ptr write_failure_;
  perfhost_output output_ = sized<perfhost_output>();
  void* state_ = nullptr;
};

}  // namespace perfhost
