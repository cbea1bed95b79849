// For commands: prints tables and samples through a format plugin.
#pragma once

#include <perfhost/format.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/table.hpp>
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
};

class Printer {
 public:
  Printer(const Host& host, PrintSettings settings)
      : settings_(std::move(settings)),
        format_(host.load<perfhost_format>(PERFHOST_FORMAT_1, settings_.format).table) {
    if (format_.create == nullptr || format_.destroy == nullptr ||
        !(takes_tables() || takes_samples())) {
      throw Error("format '" + settings_.format + "' lacks a required function");
    }
    if (!settings_.separator.empty()) {
      require(PERFHOST_FORMAT_SEPARATOR, "a field separator");
      output_.separator = settings_.separator.c_str();
    }
    output_.quiet = settings_.quiet ? 1 : 0;
    output_.host = host.get();
    output_.self = settings_.file;
    output_.destination = settings_.destination.empty() ? nullptr : settings_.destination.c_str();
    output_.write = [](void* file, const char* data, std::size_t length) {
      return guarded([&] { write_to(static_cast<std::FILE*>(file), {data, length}); });
    };
    check(format_.create(&output_, &state_));
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer() { format_.destroy(state_); }

  bool can(std::uint32_t ability) const { return (format_.abilities & ability) != 0; }
  void require(std::uint32_t ability, const std::string& what) const {
    if (!can(ability)) throw UsageError("format '" + settings_.format + "' cannot show " + what);
  }

  bool takes_tables() const { return format_.write_table != nullptr; }
  bool takes_samples() const {
    return format_.begin_recording != nullptr && format_.write_samples != nullptr;
  }

  void print(const Table& table) {
    if (!takes_tables()) throw UsageError("format '" + settings_.format + "' is for `export`");
    check(format_.write_table(state_, table.get()));
  }

  // Prints the rest of a perfhost::Recording.
  void print_samples(auto& recording) {
    if (!takes_samples()) throw UsageError("format '" + settings_.format + "' cannot show samples");
    const Profile profile = recording.profile();
    check(format_.begin_recording(state_, profile.get()));
    while (const auto samples = recording.read()) {
      check(format_.write_samples(state_, &samples->columns()));
    }
    if (format_.end_recording != nullptr) check(format_.end_recording(state_));
  }

  void finish() {
    if (format_.finish != nullptr) check(format_.finish(state_));
    flush(settings_.file);
  }

 private:
  PrintSettings settings_;
  perfhost_format format_;
  perfhost_output output_ = sized<perfhost_output>();
  void* state_ = nullptr;
};

}  // namespace perfhost
