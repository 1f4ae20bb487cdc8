// Reads and writes other programs' config files.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/result.hpp"

namespace palms::agents::setup {

constexpr std::size_t max_config_bytes = std::size_t{256} << 20;

// A file's bytes; empty when there is no file.
using Content = std::optional<std::string>;

// Refuses anything but a plain file, so that it never waits on a pipe.
Result<Content> read_config(const std::string& path);

// The file that `path` leads to through any links, whether or not it exists.
std::string target_of(std::string path);

std::string backup_path(const std::string& path);

// Gives `path` the content `after` in one step, with its mode, owner and links kept. Returns false,
// with nothing changed, if it no longer has `before` when the new content is ready on disk.
Result<bool> swap_config(const std::string& path, const Content& before, const Content& after);

}  // namespace palms::agents::setup
