// The parts of pipes that differ by system. For use inside os/.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace palms::os {

// How many bytes a pipe or terminal can hold unread.
std::size_t pipe_capacity(int descriptor);

// Asks for a buffer of 1 MiB, unless that would leave the user's other pipes too little.
void enlarge_pipe(int descriptor);

// A path by which an open file can be opened again, or empty.
std::string path_of_descriptor(int descriptor);

// Empty when nothing can be read at once; 0 at the end.
std::optional<std::size_t> read_available(int descriptor, std::span<char> buffer);

// Blocks until a descriptor that its other users have made non-blocking can be used again.
enum class Readiness { ToRead, ToWrite };
void await_readiness(int descriptor, Readiness readiness);

}  // namespace palms::os
