#include "output/masker.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "output/bytes.hpp"
#include "output/encoding.hpp"

namespace palms::output {
namespace {

constexpr std::size_t min_secret_bytes = 8;

bool names_secret(std::string_view name) {
  const std::string lower = lower_ascii(name);
  const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  return has("token") || has("secret") || has("password") || lower.ends_with("_key");
}

}  // namespace

std::vector<std::string> secrets_in(const std::map<std::string, std::string>& environment) {
  std::vector<std::string> secrets;
  for (const auto& [name, value] : environment) {
    if (value.size() < min_secret_bytes || !names_secret(name)) continue;
    secrets.push_back(value);
    for (const auto line : split(value, '\n')) {
      if (trim(line).size() >= min_secret_bytes) secrets.emplace_back(trim(line));
    }
  }
  std::ranges::sort(secrets);
  secrets.erase(std::unique(secrets.begin(), secrets.end()), secrets.end());
  return secrets;
}

std::string mask(std::string_view text, const std::vector<std::string>& secrets) {
  Masker masker(secrets);
  std::string masked(masker.feed(text));
  return masked.append(masker.finish());
}

Masker::Masker(std::vector<std::string> secrets) : secrets_(std::move(secrets)) {
  std::erase(secrets_, "");
}

std::string_view Masker::feed(std::string_view chunk) {
  if (secrets_.empty()) return chunk;
  const std::string_view text = held_.empty() ? chunk : joined_.assign(held_).append(chunk);
  if (replacement_.empty() && !learn_encoding(text)) {
    held_ = text;
    return {};
  }
  return release(text, text.size() - undecided_ending(text));
}

std::string_view Masker::finish() {
  joined_ = held_;
  return release(joined_, joined_.size());
}

bool Masker::learn_encoding(std::string_view start) {
  const auto encoding = encoding_of(start);
  if (!encoding) return false;
  for (auto& secret : secrets_) secret = encode(secret, *encoding);
  replacement_ = encode("[masked]", *encoding);
  newline_ = encode("\n", *encoding);
  return true;
}

// Lines keep their numbers, since patterns count them in the output as it came.
void Masker::keep_lines(std::string_view hidden) {
  for (auto at = hidden.find(newline_); at != std::string_view::npos; at = hidden.find(newline_)) {
    hidden.remove_prefix(at + newline_.size());
    masked_.append(newline_).append(hidden.empty() ? "" : replacement_);
  }
}

// The size of the longest ending of `text` that more bytes could make into a secret.
std::size_t Masker::undecided_ending(std::string_view text) const {
  std::size_t longest = 0;
  for (const auto& secret : secrets_) {
    for (auto size = std::min(secret.size() - 1, text.size()); size > longest; --size) {
      const auto ending = text.substr(text.size() - size);
      if (ending[0] == secret[0] && secret.starts_with(ending)) longest = size;
    }
  }
  return longest;
}

// Masks every secret that starts before `end`, and holds the rest. Secrets that overlap share one
// replacement, so that no part of either is left.
std::string_view Masker::release(std::string_view text, std::size_t end) {
  std::vector<std::size_t> next;
  next.reserve(secrets_.size());
  for (const auto& secret : secrets_) next.push_back(find_bytes(text, secret));
  masked_.clear();
  std::size_t done = hidden_;
  for (auto first = std::ranges::min_element(next); first != next.end() && *first < end;
       first = std::ranges::min_element(next)) {
    const auto& secret = secrets_[static_cast<std::size_t>(first - next.begin())];
    if (*first >= done) masked_.append(text.substr(done, *first - done)).append(replacement_);
    const auto from = std::max(done, *first);
    done = std::max(done, *first + secret.size());
    keep_lines(text.substr(from, done - from));
    *first = find_bytes(text, secret, *first + 1);
  }
  const auto rest = text.substr(0, end).substr(std::min(done, end));
  held_ = text.substr(end);
  hidden_ = std::max(done, end) - end;
  return masked_.empty() ? rest : masked_.append(rest);
}

}  // namespace palms::output
