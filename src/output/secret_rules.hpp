// Tells secrets from settings, by whole words of a name and by the look of a value.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace palms::output {

// What a name such as DB_PASS, apiKey or --auth-token says of its value.
enum class NameKind {
  Ordinary,
  Ambiguous,  // "pass" or STRIPE_KEY: a secret in a variable, and often something else in prose
  Token,
  Password,
};

NameKind kind_of_name(std::string_view name);

// Whether it has no lower-case letter, as the name of an environment variable.
bool is_upper_case_name(std::string_view name);

// A path, a switch or a small number, which no name makes a secret.
bool is_setting(std::string_view value);

// Whether a variable's name says that its value is a secret, and the value is no setting.
bool holds_secret(std::string_view name, std::string_view value);

// Whether `value` can be masked wherever it stands. An ordinary word cannot: that would hide
// messages, and the gaps would give the word away.
bool is_distinctive(std::string_view value);

// Whether some stretch of letters and digits is too long or too mixed for a word.
bool has_random_part(std::string_view text);

// "$TOKEN", "${{ secrets.A }}", "<your token>", "%s", "***", "[masked]"
bool is_placeholder(std::string_view value);

// A literal with letters and digits, and no expression such as `tokens[0]` or `self.token2`.
bool looks_generated(std::string_view value, bool quoted);

// The distinctive values of variables with a secret's name, and secrets that their shape gives away
// in any other. Each line of a value counts too, since a terminal or a shell changes line ends.
std::vector<std::string> secrets_in(const std::map<std::string, std::string>& variables);

}  // namespace palms::output
