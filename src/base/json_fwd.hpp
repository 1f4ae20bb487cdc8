// Names the JSON type without the cost of its definition. Headers include only this one.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace palms {

using Json = nlohmann::ordered_json;

}  // namespace palms
