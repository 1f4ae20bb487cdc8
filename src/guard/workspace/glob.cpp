#include "guard/workspace/glob.hpp"

#include <algorithm>
#include <cstddef>

#include "base/text.hpp"

namespace palms::guard {
namespace {

constexpr std::string_view any_folders = "**";

// Takes one character. In UTF-8 the order of the bytes is that of the characters.
std::string_view take_character(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0) == 0x80) ++size;
  const auto character = text.substr(0, size);
  text.remove_prefix(character.size());
  return character;
}

std::string_view take_literal(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern.front() == '\\') pattern.remove_prefix(1);
  return take_character(pattern);
}

// `pattern` starts after the opening bracket. Empty when there is no closing one.
std::optional<bool> take_set(std::string_view& pattern, std::string_view character) {
  const bool inverted = pattern.starts_with('!') || pattern.starts_with('^');
  if (inverted) pattern.remove_prefix(1);
  bool found = false;
  do {
    const auto low = take_literal(pattern);
    auto high = low;
    if (pattern.starts_with('-') && !pattern.starts_with("-]")) {
      pattern.remove_prefix(1);
      high = take_literal(pattern);
    }
    found = found || (low <= character && character <= high);
  } while (!pattern.empty() && pattern.front() != ']');
  if (pattern.empty()) return std::nullopt;
  pattern.remove_prefix(1);
  return found != inverted;
}

// Takes one item that is not a star, and says whether it matches.
bool take_item(std::string_view& pattern, std::string_view character) {
  if (pattern.front() == '[') {
    auto rest = pattern.substr(1);
    if (const auto found = take_set(rest, character)) {
      pattern = rest;
      return *found;
    }
  }
  const bool any = pattern.front() == '?';
  return take_literal(pattern) == character || any;
}

}  // namespace

// Only the latest star ever needs to take more.
bool name_matches(std::string_view pattern, std::string_view name) {
  std::optional<std::string_view> after_star;
  std::string_view untaken;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      untaken = name;
    } else if (pattern.empty() || !take_item(pattern, take_character(name))) {
      if (!after_star) return false;
      take_character(untaken);
      pattern = *after_star;
      name = untaken;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos;
}

std::string glob_for(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (std::string_view("*?[\\ ").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::optional<Glob> Glob::parse(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  if (line.starts_with('#')) return std::nullopt;
  Glob glob;
  glob.negated_ = line.starts_with('!');
  if (glob.negated_) line.remove_prefix(1);
  glob.only_folders_ = line.ends_with('/');
  if (glob.only_folders_) line.remove_suffix(1);
  if (line.empty()) return std::nullopt;
  if (line.find('/') == std::string_view::npos) glob.parts_.emplace_back(any_folders);
  for (const auto part : split(line, '/')) {
    if (!part.empty()) glob.parts_.emplace_back(part);
  }
  // At the end it means what is inside a folder, and not the folder.
  if (!glob.parts_.empty() && glob.parts_.back() == any_folders) glob.parts_.emplace_back("*");
  return glob;
}

bool Glob::matches(std::string_view path, bool is_folder) const {
  if (only_folders_ && !is_folder) return false;
  // Nearly every path fails on its last part.
  if (parts_.empty() || !name_matches(parts_.back(), path.substr(path.rfind('/') + 1)))
    return false;
  const auto names = split(path, '/');
  std::optional<std::size_t> after_folders;
  std::size_t untaken = 0;
  std::size_t part = 0;
  for (std::size_t name = 0; name < names.size();) {
    if (part < parts_.size() && parts_[part] == any_folders) {
      after_folders = ++part;
      untaken = name;
    } else if (part < parts_.size() && name_matches(parts_[part], names[name])) {
      ++part;
      ++name;
    } else if (after_folders) {
      part = *after_folders;
      name = ++untaken;
    } else {
      return false;
    }
  }
  return part == parts_.size();
}

bool Glob::covers(std::string_view path) const {
  for (auto end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    if (matches(path.substr(0, end), true)) return true;
  }
  return matches(path, false);
}

}  // namespace palms::guard
