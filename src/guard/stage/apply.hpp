// Applies or discards the changes of a sealed stage. Each is noted before and after it is made, so
// a call that was killed is finished by repeating it. A conflict holds up only its own path. Once
// no write waits, the stage is removed. Call these under the stage's lock.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "guard/stage/carry_out.hpp"
#include "guard/stage/folder.hpp"

namespace palms::guard {

// Paths from the workspace, each standing also for what is inside it. None stands for all.
using Selection = std::vector<std::string>;
bool is_selected(const Selection& selection, const std::string& path);

struct Obstacle {
  std::string path;
  std::string why;
};

struct Settled {
  std::vector<std::string> paths;
  std::vector<Obstacle> obstacles;
  std::vector<std::string> folders_left;  // the run deleted them, but they hold other things
};

// The changes that could not be applied now.
std::vector<Obstacle> obstacles_to(const StageFolder& stage, const Changes& pending);

Result<Settled> apply_stage(const StageFolder& stage, const Selection& selection, ApplyMode care,
                            const FileChanger& change_file = replace_user_file);
Result<Settled> discard_stage(const StageFolder& stage, const Selection& selection);

}  // namespace palms::guard
