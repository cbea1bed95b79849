#pragma once

#include <optional>
#include <perfhost/options.hpp>
#include <string>

namespace perfhost::frontend {

// Chooses between text and the browser, for a command that has both.
class DisplayOptions {
 public:
  enum class Display : bool { text, browser };

  // --tui and --stdio.
  void declare(Options& options);

  // Adds options that only one display heeds.
  void include(Options& options, Display display, Options own);
  void note_text_option(const std::string& name);

  // The option, or else the setting if this is a terminal.
  bool wants_browser(const Host& host, const std::string& setting) const;
  bool insists_on_browser() const { return wants_browser_ == true; }

  // The first that was given, as it is typed. Empty if there was none.
  const std::string& text_option() const { return text_option_; }

  // Throws UsageError if one of the browser's options was given.
  void require_none_of_browser() const;

 private:
  std::optional<bool> wants_browser_;
  std::string text_option_;
  std::string browser_option_;
};

// --stdio-color.
class ColourOption {
 public:
  void declare(Options& options);
  bool is_wanted() const;

 private:
  std::optional<bool> choice_;
};

}  // namespace perfhost::frontend
