// What hooks tell a model. No text is longer than max_text_bytes, and every line that a command
// printed starts with a mark that no line of PALMS starts with.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "client/wait/notices.hpp"
#include "task/record.hpp"

namespace palms::agents::hooks {

// Claude Code and Codex each cut a hook's text at about 10,000 bytes.
constexpr std::size_t max_text_bytes = 8000;
constexpr std::size_t most_listed_runs = 10;

// As many notices as one text can hold.
client::NoticeOptions one_batch();

// `listed` are runs to remind of, of which the first most_listed_runs are shown. Every notice of
// `reply` is named, however long the others are. Empty when there is nothing to say.
std::string describe(std::span<const task::Record> listed, const client::Reply& reply);

// For a wake-up that arrives as the user's message: it has nothing that a command controls.
std::string wake_message(const task::Notice& notice);

}  // namespace palms::agents::hooks
