#include "output/secret_shapes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/text.hpp"
#include "output/ascii.hpp"
#include "output/bytes.hpp"
#include "output/secret_rules.hpp"

namespace palms::output {
namespace {

constexpr std::size_t max_name_bytes = 64;
constexpr std::size_t max_padding_bytes = 24;
constexpr std::size_t max_value_bytes = 4096;
constexpr std::size_t max_userinfo_bytes = 512;
constexpr std::size_t max_key_bytes = std::size_t{32} << 10;
constexpr std::size_t min_token_body_bytes = 16;
// A token with its prefix is never shorter. may_start_secret() relies on that.
constexpr std::size_t min_token_bytes = 19;

// Nothing but a token starts like this.
constexpr auto token_prefixes = std::to_array<std::string_view>(
    {"ghp_",    "gho_",      "ghu_",     "ghs_",     "ghr_",     "github_pat_", "glpat-",
     "glrt-",   "gldt-",     "glptt-",   "xoxb-",    "xoxp-",    "xoxa-",       "xoxs-",
     "xoxr-",   "xapp-",     "sk_live_", "sk_test_", "rk_live_", "rk_test_",    "whsec_",
     "sk-ant-", "sk-proj-",  "AIza",     "GOCSPX-",  "dop_v1_",  "doo_v1_",     "shpat_",
     "shpss_",  "dckr_pat_", "lin_api_", "sntrys_",  "glsa_",    "tskey-",      "AGE-SECRET-KEY-"});
// Names start like this too, so the rest must look random.
constexpr auto ambiguous_prefixes = std::to_array<std::string_view>(
    {"sk-", "npm_", "hf_", "pypi-", "gsk_", "xai-", "pplx-", "sbp_", "rubygems_", "nvapi-"});
// These stand before a word of their own.
constexpr auto token_lead_ins =
    std::to_array<std::string_view>({"Bearer ", "bearer ", "SG.", "ya29.", "hvs."});
constexpr auto webhook_addresses =
    std::to_array<std::string_view>({"hooks.slack.com/services/", "discord.com/api/webhooks/"});

constexpr auto aws_key_prefixes = std::to_array<std::string_view>({"AKIA", "ASIA"});
constexpr std::string_view json_web_token_prefix = "eyJ";

// Whether a rule can start with these two bytes, as load<std::uint16_t>() reads them.
constexpr auto rule_openings = [] {
  std::array<bool, 1 << 16> pairs{};
  const auto add = [&](std::string_view start) {
    pairs[static_cast<std::size_t>(start[0] | start[1] << 8)] = true;
  };
  std::ranges::for_each(token_prefixes, add);
  std::ranges::for_each(ambiguous_prefixes, add);
  std::ranges::for_each(token_lead_ins, add);
  std::ranges::for_each(aws_key_prefixes, add);
  add(json_web_token_prefix);
  add("--");
  for (std::size_t next = 0; next < 256; ++next)
    pairs[':' | next << 8] = pairs['=' | next << 8] = true;
  return pairs;
}();

constexpr bool is_word_byte(char byte) {
  return is_alphanumeric(byte) || byte == '_' || byte == '-';
}
constexpr bool is_base64_byte(char byte) {
  return is_alphanumeric(byte) || byte == '+' || byte == '/' || byte == '=';
}
constexpr bool is_bearer_byte(char byte) {
  return is_base64_byte(byte) || is_one_of(byte, "_-.~");
}
constexpr bool is_quote(char byte) {
  return byte == '"' || byte == '\'';
}
constexpr bool is_printed(char byte) {
  return static_cast<unsigned char>(byte) >= ' ';
}
constexpr bool is_unquoted_byte(char byte) {
  return is_printed(byte) && !is_one_of(byte, " \"'`\\");
}

// Tries the rules at one position after another. A rule reads ahead only through peek(), and one
// that reaches the end of an unfinished text is tried again later.
class ShapeScanner {
 public:
  ShapeScanner(std::string_view text, bool ended)
      : text_(text), ended_(ended), matches_{{}, text.size(), text.size()} {}

  void scan(std::size_t from, std::size_t to) {
    for (std::size_t at = from; at < to; ++at) {
      if (at + 1 < text_.size() && !rule_openings[load<std::uint16_t>(&text_[at])]) continue;
      const char byte = text_[at];
      const bool separator = byte == ':' || byte == '=';
      if (!separator && !(is_word_byte(byte) && starts_word(at))) continue;
      rule_start_ = at;
      reached_end_ = false;
      value_start_ = text_.size();
      separator ? match_separator(at) : match_word(at);
      if (!reached_end_ || ended_) continue;
      matches_.undecided = std::min(matches_.undecided, value_start_);
      matches_.resume = std::min(matches_.resume, at);
    }
  }

  ShapeMatches take_matches() { return std::move(matches_); }

 private:
  struct Value {
    std::string_view text;
    bool quoted = false;
  };

  char peek(std::size_t at) {
    if (at < text_.size()) return text_[at];
    reached_end_ = true;
    return '\n';
  }

  bool follows(std::size_t at, std::string_view wanted) {
    return std::ranges::all_of(wanted, [&](char byte) { return peek(at++) == byte; });
  }

  template <typename InClass>
  std::string_view run(std::size_t from, InClass in_class, std::size_t most = max_value_bytes) {
    std::size_t end = from;
    while (end - from < most && in_class(peek(end))) ++end;
    return text_.substr(from, end - from);
  }

  template <typename InClass>
  std::string_view value_run(std::size_t from, InClass in_class) {
    value_start_ = std::min(value_start_, from);
    return run(from, in_class);
  }

  std::size_t end_of(std::string_view part) const { return offset_in(text_, part) + part.size(); }

  void found(std::string_view secret) {
    if (!reached_end_ || ended_)
      matches_.secrets.push_back({offset_in(text_, secret), end_of(secret), rule_start_});
  }

  // Also after an escape such as \n or %3D.
  bool starts_word(std::size_t at) const {
    return at == 0 || !is_word_byte(text_[at - 1]) || (at >= 2 && text_[at - 2] == '\\') ||
           (at >= 3 && text_[at - 3] == '%');
  }

  void match_word(std::size_t at) {
    if (text_[at] == '-') {
      if (follows(at, "-----BEGIN ")) return match_private_key(at);
      if (follows(at, "--") && is_letter(peek(at + 2))) return match_flag(at);
    }
    for (const auto lead_in : token_lead_ins) {
      if (!follows(at, lead_in)) continue;
      const auto token = value_run(at + lead_in.size(), is_bearer_byte);
      if (leading(token, is_word_byte).size() >= min_token_bytes && has_random_part(token))
        found(token);
    }
    if (run(at, is_word_byte, min_token_bytes).size() == min_token_bytes || reached_end_)
      match_token(at);
  }

  void match_token(std::size_t at) {
    const auto body_after = [&](std::string_view prefix) {
      const auto body = follows(at, prefix) ? value_run(at + prefix.size(), is_word_byte) : "";
      return body.size() >= min_token_body_bytes ? body : "";
    };
    for (const auto prefix : token_prefixes) {
      if (const auto body = body_after(prefix); !body.empty()) return found(body);
    }
    for (const auto prefix : ambiguous_prefixes) {
      if (const auto body = body_after(prefix); has_random_part(body)) return found(body);
    }
    for (const auto aws_prefix : aws_key_prefixes) {
      const auto body = body_after(aws_prefix);
      if (body.size() == 16 && is_upper_case_name(body) && !holds(body, "_")) return found(body);
    }
    // A JSON web token has three parts.
    if (const auto header = body_after(json_web_token_prefix);
        !header.empty() && peek(end_of(header)) == '.') {
      const auto claims = run(end_of(header) + 1, is_word_byte);
      if (peek(end_of(claims)) != '.') return;
      const auto signature = run(end_of(claims) + 1, is_word_byte);
      found(text_.substr(at + 3, end_of(signature) - at - 3));
    }
  }

  // Its lines may be indented, tagged, quoted or joined. A key that is cut short hides no message.
  void match_private_key(std::size_t at) {
    constexpr std::size_t min_line_bytes = 20;
    constexpr std::size_t max_gap_bytes = 160;
    const auto label =
        run(at + 11, [](char byte) { return is_upper(byte) || is_digit(byte) || byte == ' '; }, 40);
    if (!holds(label, "PRIVATE KEY") || !follows(end_of(label), "-----")) return;
    std::size_t last = end_of(label) + 5;  // where the last line of the key ended
    bool begun = false;
    for (std::size_t next = last; next - last < max_gap_bytes && next - at < max_key_bytes;) {
      value_start_ = begun ? last : next;
      if (peek(next) == '\\' && is_letter(peek(next + 1))) {
        next += 2;
        continue;
      }
      if (follows(next, "-----")) {
        // The last line is as short as it happens to be.
        const auto rest = trim(text_.substr(last, next - last));
        if (begun && follows(next, "-----END") && !rest.empty()) found(rest);
        return;
      }
      const auto line = run(next, is_base64_byte);
      if (reached_end_ && (line.empty() || !ended_)) return;
      next += std::max<std::size_t>(line.size(), 1);
      if (line.size() < min_line_bytes || std::ranges::none_of(line, is_upper) ||
          !has_random_part(line))
        continue;
      found(line);
      last = next;
      begun = true;
    }
  }

  // "--token VALUE"
  void match_flag(std::size_t at) {
    const auto name = run(at, is_word_byte, max_name_bytes);
    if (peek(end_of(name)) != ' ' || kind_of_name(name) < NameKind::Token) return;
    const auto value = read_value(end_of(name) + 1, ";&|)");
    if (is_candidate(value.text) && !value.text.starts_with('-') &&
        looks_generated(value.text, value.quoted))
      found(value.text);
  }

  void match_separator(std::size_t at) {
    if (text_[at] == ':' && follows(at, "://")) return match_url(at + 3);
    if (is_one_of(peek(at + 1), "=:") ||
        (text_[at] == ':' && at > 0 && is_digit(text_[at - 1]) && peek(at + 1) != ' '))
      return;
    auto before = text_.substr(0, at).substr(at - std::min(at, shape_context_bytes - 1));
    const auto drop = [&](auto in_class, std::size_t most) {
      const auto all = before;
      while (!before.empty() && all.size() - before.size() < most && in_class(before.back()))
        before.remove_suffix(1);
      return all.substr(before.size());
    };
    const bool padded = !drop(is_blank, max_padding_bytes).empty();
    drop([](char byte) { return is_quote(byte) || byte == '\\' || byte == ']'; }, 3);
    const auto name = drop(is_word_byte, max_name_bytes);
    if (name.size() < 3 || is_digit(name.front())) return;
    // The user in a URL, or a parser's complaint.
    if (before.ends_with("://") || before.ends_with("nexpected ")) return;
    if (name.ends_with("uthorization") || name.ends_with("AUTHORIZATION"))
      return match_authorization(at);
    NameKind kind = kind_of_name(name);
    const bool in_query = before.ends_with('?') || before.ends_with('&');
    if (in_query && (name == "key" || name == "sig" || name.ends_with("Signature")))
      kind = NameKind::Token;
    if (kind == NameKind::Ordinary) return;
    // In echo "TOKEN="$x the quote closes a string.
    const bool closes = end_of(name) == at && !before.empty() && is_quote(before.back()) &&
                        peek(at + 1) == before.back();
    if (!closes) match_assignment(at, name, kind, padded);
  }

  void match_assignment(std::size_t at, std::string_view name, NameKind kind, bool padded) {
    const bool equals = text_[at] == '=';
    if (equals && peek(at + 1) == '>') ++at;
    const auto space = run(at + 1, is_blank, max_padding_bytes);
    // A shell's NAME=value or --name=value holds a secret however plain the value is.
    const bool variable = is_upper_case_name(name);
    const bool shell = equals && !padded && (variable || name.starts_with("--"));
    if (shell && !space.empty()) return;
    const bool compound = variable && holds(name, "_");
    if (kind == NameKind::Ambiguous && !compound && name != "Pwd" && name != "_auth" &&
        name != "auth")
      return;
    const auto [value, quoted] = read_value(end_of(space), shell ? ";&|)" : ";&,)}");
    if (!is_candidate(value) || (!equals && space.empty() && !quoted && !holds(name, "-"))) return;
    const bool sure = kind != NameKind::Ambiguous;
    const bool literal = (kind == NameKind::Password && quoted && !holds(value, " ")) ||
                         (compound && (quoted || !equals));
    if ((sure && shell) || (sure && literal && is_distinctive(value)) ||
        looks_generated(value, quoted || shell))
      found(value);
  }

  void match_authorization(std::size_t at) {
    const auto opening = run(at + 1, [](char byte) { return is_one_of(byte, " \"'\\>["); }, 8);
    const auto scheme = run(end_of(opening), is_letter, 10);
    const auto lower = lower_ascii(scheme);
    const bool known = lower == "bearer" || lower == "basic" || lower == "token" ||
                       lower == "bot" || lower == "apikey";
    value_start_ = end_of(opening);
    const bool schemed = known && peek(end_of(scheme)) == ' ';
    if (schemed) value_start_ = end_of(scheme) + 1;
    const auto value = run(value_start_, is_bearer_byte);
    if (!is_candidate(value)) return;
    if (schemed ? is_distinctive(value) && !std::ranges::all_of(value, is_lower)
                : has_random_part(value))
      found(value);
  }

  // "user:PASSWORD@host", or a webhook, whose address is its secret.
  void match_url(std::size_t at) {
    for (const auto address : webhook_addresses) {
      if (!follows(at, address)) continue;
      const auto path = value_run(at + address.size(), is_bearer_byte);
      if (has_random_part(path)) found(path);
      return;
    }
    const auto in_user = [](char byte) {
      return is_unquoted_byte(byte) && !is_one_of(byte, ":/?#[");
    };
    const auto user = run(at, in_user, max_userinfo_bytes);
    const bool host = user == "localhost" || user == "127.0.0.1" || user == "0.0.0.0";
    if (host || peek(end_of(user)) != ':') return;
    value_start_ = end_of(user) + 1;
    if (is_one_of(peek(end_of(run(value_start_, is_digit, 5))), "/,)")) return;  // a port
    const auto rest = run(value_start_, is_unquoted_byte, max_userinfo_bytes);
    // A password may hold a raw "@" or "/". The host is what follows the last "@" before the path.
    const auto first = rest.find('@');
    if (first == std::string_view::npos) return;
    const auto password = rest.substr(0, rest.rfind('@', rest.find_first_of("/,", first)));
    if (!is_placeholder(password) && !rest.substr(first).starts_with("@sha256:")) found(password);
  }

  // `stops` end a value that has no quotes.
  Value read_value(std::size_t at, std::string_view stops) {
    value_start_ = at;
    const bool escaped = peek(at) == '\\';
    const char quote = peek(at + (escaped ? 1 : 0));
    if (!is_quote(quote)) {
      return {
          run(at, [&](char byte) { return is_unquoted_byte(byte) && !is_one_of(byte, stops); })};
    }
    bool after_backslash = false;
    const auto inside = [&](char byte) {
      const bool closes = escaped ? byte == '\\' : byte == quote && !after_backslash;
      after_backslash = byte == '\\' && !after_backslash && quote == '"';
      return is_printed(byte) && !closes;
    };
    return {run(at + (escaped ? 2 : 1), inside), true};
  }

  static bool is_candidate(std::string_view value) {
    return !is_placeholder(value) && !is_setting(value) && !value.starts_with("-----");
  }

  std::string_view text_;
  bool ended_;
  ShapeMatches matches_;
  std::size_t rule_start_ = 0;
  bool reached_end_ = false;
  std::size_t value_start_ = 0;  // of what the rule being tried may yet call a secret
};

constexpr std::size_t block_bytes = sizeof(Bytes);
constexpr std::size_t block_reach = 14;  // 7 bytes of a word, and a lead-in

// Whether a separator follows three bytes that could end a name, or opens "://". In binary output
// most do neither.
bool separates_text(Bytes separators, std::string_view text, std::size_t block) {
  if (block < 3) return true;
  const auto is_text = [&](std::size_t back) { return load<Bytes>(&text[block - back]) >= '\t'; };
  return any_lane(separators & ((is_text(1) & is_text(2) & is_text(3)) |
                                (load<Bytes>(&text[block + 1]) == '/')));
}

// False when no rule can match from `block_reach` bytes before this block on. Each needs ":", "=",
// "--" or a long word, and a word of 19 bytes covers 12 that start at a multiple of 8.
[[gnu::always_inline]] inline bool may_start_secret(std::string_view text, std::size_t block) {
  const auto bytes = load<Bytes>(&text[block]);
  const auto ahead = load<Bytes>(&text[block + 4]);
  const Bytes dashes = bytes == '-';
  const Bytes separators = (bytes == ':') | (bytes == '=');
  const Bytes flags = dashes & (load<Bytes>(&text[block + 1]) == '-');
  const auto words =
      std::bit_cast<Halves>(((bytes > '/') | dashes) & ((ahead > '/') | (ahead == '-')));
  if (~words[0] == 0 || ~words[1] == 0) return true;
  return any_lane(separators | flags) &&
         (any_lane(flags) || separates_text(separators, text, block));
}

}  // namespace

ShapeMatches find_shapes(std::string_view text, std::size_t from, bool ended) {
  ShapeScanner scanner(text, ended);
  std::size_t block = from;
  for (; block + 3 * block_bytes <= text.size(); block += block_bytes) {
    if (!may_start_secret(text, block)) [[likely]]
      continue;
    scanner.scan(std::max(from, block - std::min(block, block_reach)), block + block_bytes);
    from = block + block_bytes;
  }
  scanner.scan(std::max(from, block - std::min(block, block_reach)), text.size());
  return scanner.take_matches();
}

std::vector<std::string_view> secrets_by_shape(std::string_view text) {
  std::vector<std::string_view> secrets;
  for (const Span span : find_shapes(text, 0, true).secrets)
    secrets.push_back(text.substr(span.start, span.end - span.start));
  return secrets;
}

}  // namespace palms::output
