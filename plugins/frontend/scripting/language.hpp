// What the commands `script-python` and `script-perl` have in common.
#pragma once

#include <filesystem>
#include <perfhost/command.hpp>

#include "frontend/options/input_options.hpp"
#include "frontend/scripting/current_sample.hpp"
#include "frontend/scripting/dlfilter_options.hpp"

namespace perfhost::script {

// A script that has been loaded. Each function throws if the script fails.
class Handlers {
 public:
  virtual ~Handlers() = default;

  virtual void begin() = 0;
  virtual void handle_sample() = 0;
  virtual void handle_other(const model::OtherRecord& /*other*/) {}
  virtual void end() = 0;

  // Reading may take long, and a script may have threads that want to run meanwhile.
  virtual const model::Batch* wait_for(query::Recording& recording) { return recording.next(); }
};

struct Launch {
  CurrentSample& sample;
  const std::vector<std::string>& arguments;  // The script's path, and then its own.
  std::filesystem::path modules;              // The folder of the helper modules.
};

class LanguageCommand {
 public:
  static constexpr auto arguments = "SCRIPT [ARGUMENT...]";
  static constexpr auto takes_options_of = "stack-filter/1";

  // The extension is that of its scripts, such as "py".
  LanguageCommand(std::string name, std::string extension)
      : name_(std::move(name)), extension_(std::move(extension)) {}
  virtual ~LanguageCommand() = default;

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  virtual std::unique_ptr<Handlers> load(const Launch& launch) = 0;
  virtual std::string skeleton(query::Recording& recording) = 0;

  void run_script(query::Recording& recording, const std::vector<std::string>& words);
  void write_skeleton(query::Recording& recording);

  std::string name_;
  std::string extension_;
  frontend::InputOptions input_;
  DlfilterOptions dlfilter_;
  bool hides_stacks_ = false;
  bool generates_ = false;
};

// Plugins are loaded with RTLD_LOCAL, but a language's compiled modules expect the symbols of its
// interpreter to be global. This makes them so for the library that has the given one.
void share_symbols_of(const void* symbol);

}  // namespace perfhost::script
