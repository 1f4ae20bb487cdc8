// Moves one field's value between JSON and a Contract. For use inside task/.
#pragma once

#include "task/fields.hpp"

namespace palms::task {

// The error does not name the field.
Result<> read_field(const Field& field, const Json& value, Contract& contract);
Json field_value(const Field& field, const Contract& contract);

}  // namespace palms::task
