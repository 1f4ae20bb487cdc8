#include "agents/setup/rewrite.hpp"

#include <fmt/format.h>

#include "agents/hooks/wiring.hpp"
#include "agents/setup/hook_entries.hpp"
#include "agents/setup/prefix_links.hpp"
#include "agents/setup/program.hpp"
#include "agents/setup/server_entry.hpp"
#include "agents/setup/startup_files.hpp"
#include "base/text.hpp"

namespace palms::agents::setup {
namespace {

// Claude Code cuts a prefix at its last " -" and quotes what comes before, so the path is bare.
constexpr std::string_view prefix_flag = " --shell";

config_edit::KeyPath prefix_path() {
  return {"env", prefix_variable};
}

std::optional<std::string> prefix_program(std::string_view prefix) {
  if (!prefix.ends_with(prefix_flag)) return std::nullopt;
  prefix.remove_suffix(prefix_flag.size());
  return is_palms(prefix) ? std::optional<std::string>(prefix) : std::nullopt;
}

std::string prefix_in(const config_edit::Document& config) {
  return text_of(config.at({"env"}), prefix_variable);
}

// Returns a note when it leaves the prefix out.
Result<std::string> put_prefix(config_edit::Document& config, const ConfigFile& file) {
  PALMS_TRY(config.require(prefix_path(), Json::value_t::string));
  const bool in_file = !prefix_in(config).empty();
  const auto present = in_file ? prefix_in(config) : file.inherited_prefix;
  if (present.empty() || prefix_program(present)) {
    PALMS_TRY(config.set(prefix_path(), prefix_value()));
    return "";
  }
  return fmt::format(
      "{} is already set in {} and is kept, so the client's own shell calls do not go through "
      "PALMS. Take it out and run `palms setup claude` to change that.",
      prefix_variable, in_file ? file.path : "your environment");
}

Result<> take_entries(config_edit::Document& config, const ConfigFile& file) {
  if (file.prefix && configured_prefix(config)) {
    PALMS_TRY(config.require(prefix_path(), Json::value_t::string));
    PALMS_TRY(config.erase(prefix_path()));
  }
  if (file.startup) PALMS_TRY(take_startup(config, *file.startup));
  if (!file.hooks_of.empty()) PALMS_TRY(take_hooks(config, file));
  return file.server ? take_server(config, *file.server) : Result<>();
}

bool has_entries(const config_edit::Document& config, const ConfigFile& file) {
  return (file.server && configured_server(config, *file.server)) ||
         (!file.hooks_of.empty() && !configured_hooks(config, file).empty()) ||
         (file.prefix && configured_prefix(config)) ||
         (file.startup && !configured_startup(config, *file.startup).empty());
}

Result<config_edit::Document> stripped(const ConfigFile& file, const std::string& text,
                                       const config_edit::Document* original) {
  auto config = config_edit::Document::parse(file.path, text, file.syntax);
  PALMS_TRY(config);
  PALMS_TRY(take_entries(*config, file));
  for (const auto& edit : std::vector(config->edits())) {
    for (auto path = config_edit::parent_path(edit.path); !path.empty(); path.pop_back()) {
      if (!config->is_bare(path) || (original && original->has(path))) break;
      PALMS_TRY(config->erase(path));
    }
  }
  const config_edit::KeyPath version{"version"};
  if (file.hooks_version != 0 && !config->edits().empty() && config->at({}).size() == 1 &&
      config->has(version) && !(original && original->has(version)))
    PALMS_TRY(config->erase(version));
  return config;
}

// Whether a set-up of `original` and a removal after it would lead to `text`.
bool comes_from(const ConfigFile& file, const std::string& text,
                const config_edit::Document& original) {
  auto alone = file;
  alone.inherited_prefix.clear();
  const auto installed = with_palms(alone, original.text(), "palms");
  if (!installed) return false;
  const auto removed = stripped(file, installed->text, &original);
  return removed && removed->text() == text;
}

Result<Rewrite> plugin_in_place_of(const ConfigFile& file, const std::string& text,
                                   const std::string& program) {
  if (!text.empty() && !plugin_program(text)) {
    return fail(Errc::Exists, file.path + " is another plugin and is not replaced; rename it");
  }
  return Rewrite{.text = hooks::opencode_plugin(program, file.prefix ? prefix_link() : ""),
                 .had_palms = !text.empty()};
}

}  // namespace

Result<Rewrite> with_palms(const ConfigFile& file, const std::string& text,
                           const std::string& program) {
  if (file.plugin) return plugin_in_place_of(file, text, program);
  auto config = config_edit::Document::parse(file.path, text, file.syntax);
  PALMS_TRY(config);
  const bool had_palms = has_entries(*config, file);
  if (file.server) PALMS_TRY(put_server(*config, *file.server, program));
  if (!file.hooks_of.empty()) PALMS_TRY(put_hooks(*config, file, program));
  if (file.startup) PALMS_TRY(put_startup(*config, *file.startup));
  const auto note = file.prefix ? put_prefix(*config, file) : "";
  PALMS_TRY(note);
  return Rewrite{config->text(), config->edits(), *note, had_palms};
}

Result<Rewrite> without_palms(const ConfigFile& file, const std::string& text,
                              const Content& backup) {
  if (file.plugin) return plugin_program(text) ? Rewrite{.had_palms = true} : Rewrite{text};
  // A backup has entries of its own when set-up only updated them.
  const auto earlier = backup ? stripped(file, *backup, nullptr) : fail(Errc::NotFound, "");
  const auto config = stripped(file, text, earlier ? &*earlier : nullptr);
  PALMS_TRY(config);
  Rewrite rewrite{config->text(), config->edits(), {}, !config->edits().empty()};
  if (rewrite.had_palms && earlier && rewrite.text != earlier->text() &&
      comes_from(file, rewrite.text, *earlier)) {
    rewrite.text = earlier->text();
  }
  return rewrite;
}

std::optional<std::string> configured_prefix(const config_edit::Document& config) {
  return prefix_program(prefix_in(config));
}

std::optional<std::string> plugin_program(std::string_view text) {
  constexpr std::string_view opening = "const program = ";
  if (text.find("`palms setup` writes this file") == std::string_view::npos) return std::nullopt;
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with(opening)) continue;
    const auto program = parse_json(line.substr(opening.size(), line.rfind(';') - opening.size()));
    if (program && program->is_string()) return program->get<std::string>();
  }
  return "";
}

}  // namespace palms::agents::setup
