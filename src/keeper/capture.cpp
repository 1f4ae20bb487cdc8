#include "keeper/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace palms::keeper {

Capture::Capture(os::Loop& loop, const std::string& run_folder, const task::OutputPolicy& policy,
                 std::vector<std::string> secrets, OnOutput on_output)
    : loop_(loop),
      log_path_(store::log_path(run_folder)),
      secrets_(std::move(secrets)),
      on_output_(std::move(on_output)),
      budget_{static_cast<std::size_t>(policy.max_bytes),
              static_cast<std::size_t>(policy.summary_last_n_lines)},
      log_(run_folder, static_cast<std::uint64_t>(policy.max_log_bytes)),
      digest_(budget_) {}

os::Stream& Capture::add(os::File source, bool errors, os::File late) {
  auto& added = sources_.emplace_back(loop_, std::move(source), secrets_);
  added.errors = errors;
  added.late = std::move(late);
  added.stream.read(
      [this, &added, errors](std::string_view raw) {
        printed_bytes_ += raw.size();
        if (finished_ && added.late) (void)added.late.write(raw);
        if (finished_) return;
        take(added.masker, tail_.without_repeats(raw, digest_.lines() + 1));
        on_output_(raw, errors);
      },
      [&added] { added.open = false; });
  return added.stream;
}

void Capture::follow(os::File file) {
  auto& added = files_.emplace_back(secrets_);
  added.follower.emplace(loop_, std::move(file), [this, &added](std::string_view raw) {
    printed_bytes_ += raw.size();
    take(added.masker, tail_.without_repeats(raw, digest_.lines() + 1));
    on_output_({}, false);
  });
}

std::uint64_t Capture::stop_following() {
  std::uint64_t unread = 0;
  for (auto& file : files_) {
    file.follower->stop();
    unread += file.follower->unread_bytes();
  }
  return unread;
}

Capture::Watch Capture::watch(const std::string& pattern, output::Digest::OnMatch on_match) {
  if (pattern.empty()) return nullptr;
  if (!unmasked_) {
    unmasked_.emplace(searches_);
    const auto note_key = [this](std::uint64_t number, std::string_view) {
      if (!after_private_key_) after_private_key_ = number;
      return true;
    };
    searches_.add(*output::Pattern::compile("PRIVATE KEY"), note_key, digest_.lines() + 1);
  }
  auto watch = std::make_shared<output::Digest::OnMatch>(std::move(on_match));
  const auto tell = [this, held = std::weak_ptr(watch)](std::uint64_t number,
                                                        std::string_view line) {
    const auto told = held.lock();
    if (!told) return false;
    return (*told)(number, masked_line(number, line));
  };
  searches_.add(*output::Pattern::compile(pattern), tell, searches_.lines() + 1);
  return watch;
}

bool Capture::open_line_matches(const std::string& pattern) const {
  const auto line = unmasked_ ? unmasked_->open_line() : digest_.open_line();
  return !pattern.empty() && !line.empty() && output::Pattern::compile(pattern)->matches(line);
}

// A line of a private key does not show by itself what it is.
std::string Capture::masked_line(std::uint64_t number, std::string_view line) const {
  if (!after_private_key_ || number <= *after_private_key_) return output::mask(line, secrets_);
  const std::string head = std::string("-----BEGIN ") + "PRIVATE KEY----- ";
  return output::mask(head + std::string(line), secrets_).substr(head.size());
}

void Capture::take(output::Masker& masker, std::string_view raw) {
  if (unmasked_) unmasked_->feed(raw);  // first, since a match there may blame a line
  store(masker.feed(raw));
}

void Capture::take_copy(std::string_view raw) {
  if (finished_) return;
  catch_up();  // the tail has printed nothing yet, so all that is there came before
  if (finished_) return;
  if (raw.empty()) {
    if (copy_masker_) store(copy_masker_->finish());
    copy_masker_.reset();
    return tail_.on_copy_end();
  }
  if (!copy_masker_) copy_masker_.emplace(secrets_);
  tail_.on_copied(raw, digest_.lines() + 1);
  take(*copy_masker_, raw);
  on_output_({}, false);
}

void Capture::take_fetched(std::string_view raw) {
  if (finished_) return;
  if (!fetched_masker_) fetched_masker_.emplace(secrets_);
  take(*fetched_masker_, raw);
  on_output_(raw, false);
}

void Capture::store(std::string_view masked) {
  if (masked.empty()) return;
  log_.append(masked);
  if (log_copy_) log_copy_(masked);
  digest_.feed(masked);
  if (retry_digest_) retry_digest_->feed(masked);
}

void Capture::set_paused(bool paused) {
  paused = paused && !finished_;
  if (std::exchange(paused_, paused) == paused) return;
  for (auto& source : sources_) paused ? source.stream.pause() : source.stream.resume();
}

void Capture::hang_up(bool errors) {
  const auto source = std::ranges::find(sources_, errors, &Source::errors);
  if (source == sources_.end() || finished_) return;
  store(source->masker.finish());
  sources_.erase(source);
}

void Capture::release_late_output() {
  late_released_ = true;
  if (!finished_) return;
  for (auto& source : sources_) source.stream.resume();
}

void Capture::catch_up() {
  for (auto& source : sources_) source.stream.drain();
  for (auto& file : files_) file.follower->drain();
}

std::uint64_t Capture::count_printed() {
  for (auto& source : sources_) {
    if (!paused_ && (!finished_ || late_released_)) source.stream.drain();
  }
  auto bytes = printed_bytes_;
  for (const auto& file : files_) bytes += file.follower->unread_bytes();
  return bytes;
}

void Capture::finish() {
  stop_following();
  catch_up();
  if (const auto held = tail_.finish(digest_.lines() + 1); !held.empty())
    store(output::mask(held, secrets_));
  if (copy_masker_) store(copy_masker_->finish());
  if (fetched_masker_) store(fetched_masker_->finish());
  for (auto& source : sources_) store(source.masker.finish());
  for (auto& file : files_) store(file.masker.finish());
  last_open_line_ = digest_.open_line();
  finished_ = true;
  log_.finish();
  digest_.finish();
  if (retry_digest_) retry_digest_->finish();
  if (unmasked_) unmasked_->finish();
  set_paused(false);
  for (auto& source : sources_) {
    if (source.late && !late_released_) source.stream.pause();
  }
}

void Capture::begin_next_attempt() {
  catch_up();
  for (auto& source : sources_) store(source.masker.finish());
  if (fetched_masker_) store(fetched_masker_->finish());
  fetched_masker_.reset();
  sources_.remove_if([](const Source& source) { return !source.open; });
  if (!digest_.open_line().empty()) {
    if (unmasked_) unmasked_->feed("\n");
    store("\n");
  }
  retry_digest_.emplace(budget_, digest_.lines());
}

void Capture::blame(std::uint64_t number) {
  digest_.blame(number);
  if (retry_digest_) retry_digest_->blame(number);
}

bool Capture::closed() const {
  return std::ranges::none_of(sources_, &Source::open);
}

void Capture::report(task::Record& record, bool failed) const {
  record.output = attempt_digest().condense(failed);
  record.log = {log_path_, log_.bytes(), digest_.lines(), log_.dropped_bytes()};
  if (!log_.fault().empty() && log_.dropped_bytes() > 0) {
    record.warnings.push_back(fmt::format("output was dropped from the log: {}", log_.fault()));
  }
}

void Capture::report_own_output(task::Record& record) const {
  if (auto own = tail_.own_output(budget_, secrets_)) record.output = std::move(*own);
}

}  // namespace palms::keeper
