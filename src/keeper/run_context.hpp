// What lasts as long as a run, and all of its attempts share.
#pragma once

#include <string>
#include <vector>

#include "keeper/capture.hpp"
#include "keeper/notice_publisher.hpp"
#include "os/file.hpp"
#include "os/loop.hpp"
#include "protocol/launch.hpp"
#include "runner/runner.hpp"

namespace palms::keeper {

// The starting caller's own streams, where it has lent them. See protocol::Passed.
struct CallerStreams {
  os::File input;
  os::File output;
  os::File errors;
};

struct RunContext {
  os::Loop& loop;
  const protocol::Launch& launch;
  const std::vector<std::string>& secrets;
  runner::Runner& runner;
  Capture& capture;
  NoticePublisher& notices;
};

}  // namespace palms::keeper
