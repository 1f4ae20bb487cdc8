// Includes toml++ so that a malformed file, such as "[[[", is always a parse error.
//
// The library asserts on some such input just before it would report it, and with NDEBUG it turns
// those assertions into assumptions for the optimiser. Both are switched off here.
#pragma once

#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(expression) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
