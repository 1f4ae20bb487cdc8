// The log of a run on another machine stays there. It is searched there, and what is asked for
// comes in pages. Both ends of that are here.
#pragma once

#include <cstdint>
#include <memory>

#include "base/json_fwd.hpp"
#include "client/query/line_reader.hpp"

namespace palms::client {

// On the far machine.
Result<Json> read_log_page(const store::RunFolder& folder, const Json& question);

std::unique_ptr<LineReader> remote_line_reader(const store::Run& run, LineQuery query,
                                               store::LogLines::OnLine on_line);
// As store::LogReader::read.
Result<> read_remote_bytes(const store::Run& run, std::uint64_t offset,
                           const store::LogReader::OnBytes& on_bytes);

}  // namespace palms::client
