#include "output/masker.hpp"

#include <algorithm>
#include <utility>

#include "output/bytes.hpp"

namespace palms::output {
namespace {

// Only an endless row of colour codes could fill this.
constexpr std::size_t max_kept_bytes = std::size_t{1} << 20;

}  // namespace

std::string mask(std::string_view text, const std::vector<std::string>& secrets) {
  Masker masker(secrets);
  std::string masked(masker.feed(text));
  return masked.append(masker.finish());
}

Masker::Masker(std::vector<std::string> secrets) : secrets_(std::move(secrets)) {}

std::string_view Masker::feed(std::string_view chunk) {
  forget_passed_bytes();
  const bool overfull = raw_.size() > max_kept_bytes;
  raw_ += chunk;
  if (!encoding_ && !learn_encoding()) return {};
  visible_.assign(raw_, *encoding_, false);
  return release(overfull);
}

std::string_view Masker::finish() {
  std::string rest;
  if (encoding_) {
    visible_.assign(raw_, *encoding_, true);
    rest = release(true);
  }
  masked_ = rest.append(raw_, passed_);  // half a unit or half a byte-order mark
  raw_.clear();
  passed_ = decided_ = covered_ = resume_ = 0;
  return masked_;
}

bool Masker::learn_encoding() {
  encoding_ = encoding_of(raw_);
  if (!encoding_) return false;
  for (auto& secret : secrets_) {
    const std::string encoded = encode(secret, *encoding_);
    VisibleText visible;
    visible.assign(encoded, *encoding_, true);
    secret = visible.text();
  }
  std::erase(secrets_, "");
  return true;
}

void Masker::forget_passed_bytes() {
  if (raw_.empty()) return;
  const std::size_t needed = std::min(decided_, resume_);
  std::size_t dropped = needed - std::min(needed, shape_context_bytes);
  if (raw_.size() - visible_.raw_start(dropped) > max_kept_bytes) dropped = needed;
  const std::size_t raw_dropped = visible_.raw_start(dropped);
  raw_.erase(0, raw_dropped);
  passed_ -= raw_dropped;
  decided_ -= dropped;
  resume_ -= dropped;
  covered_ -= std::min(covered_, dropped);
}

// Returns where the longest ending starts that more bytes could make into a secret.
std::size_t Masker::find_known(std::vector<Span>& spans, bool ended) const {
  const auto text = visible_.text();
  std::size_t undecided = text.size();
  for (const auto& secret : secrets_) {
    for (auto at = find_bytes(text, secret, decided_); at != std::string_view::npos;
         at = find_bytes(text, secret, at + 1)) {
      spans.push_back({at, at + secret.size(), at});
    }
    const std::size_t first = text.size() - std::min(text.size(), secret.size() - 1);
    for (auto at = std::max(first, decided_); at < undecided && !ended; ++at) {
      if (text[at] == secret[0] && secret.starts_with(text.substr(at))) undecided = at;
    }
  }
  return undecided;
}

// Secrets that overlap share one mark, so that no part of either is left. Lines keep their numbers,
// since patterns count them in the output as it came.
void Masker::replace(Span span) {
  if (span.end <= covered_) return;
  const std::string mark = encode(mask_mark, *encoding_);
  if (span.start >= covered_)
    masked_.append(raw_, passed_, visible_.raw_start(span.start) - passed_).append(mark);
  auto hidden = visible_.text().substr(0, span.end).substr(std::max(covered_, span.start));
  for (auto at = hidden.find('\n'); at != std::string_view::npos; at = hidden.find('\n')) {
    hidden.remove_prefix(at + 1);
    masked_.append(encode("\n", *encoding_)).append(hidden.empty() ? "" : mark);
  }
  covered_ = span.end;
  passed_ = visible_.raw_end(span.end);
}

std::string_view Masker::release(bool ended) {
  auto [spans, undecided, resume] = find_shapes(visible_.text(), resume_, ended);
  undecided = std::max(decided_, std::min(undecided, find_known(spans, ended)));
  std::ranges::sort(spans);
  masked_.clear();
  resume_ = resume;
  for (const Span span : spans) {
    if (span.start >= undecided) {
      resume_ = std::min(resume_, span.found_from);  // its turn comes with a later chunk
    } else if (span.start >= decided_) {
      replace(span);
    }
  }
  decided_ = undecided;
  const std::size_t end = covered_ > decided_ ? passed_ : visible_.raw_start(decided_);
  const auto rest = std::string_view(raw_).substr(passed_, end - passed_);
  passed_ = end;
  return masked_.empty() ? rest : masked_.append(rest);
}

}  // namespace palms::output
