#include "keeper/keeper.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/signals.hpp"
#include "os/takeover.hpp"
#include "output/masker.hpp"

namespace palms::keeper {
namespace {

constexpr Millis outcome_retry{5000};
constexpr Millis longest_farewell{5000};
// Waiting for the disk slows every other start, and a short run is cheap to repeat.
constexpr Millis shortest_synced_run{2000};

}  // namespace

Keeper::Keeper(os::Loop& loop, Peers& peers, protocol::Launch launch, Inherited inherited)
    : loop_(loop),
      peers_(peers),
      launch_(std::move(launch)),
      inherited_(std::move(inherited)),
      secrets_(store::secrets_of(launch_.contract)),
      folder_(launch_.home, launch_.manifest.run_id),
      events_(folder_.events_path()),
      tree_(loop, [this] { killer_.look_again(); }),
      capture_(loop, folder_.path(), launch_.contract.output_policy, secrets_,
               [this](std::string_view raw, bool errors) { on_output(raw, errors); }),
      input_(loop),
      progress_(loop, peers, capture_.digest(), launch_.contract.output_policy.stream_to_agent),
      quiet_(std::move(inherited_.quiet_marks)),
      notices_(folder_, events_, quiet_, peers),
      criteria_(loop, launch_.contract, capture_, notices_,
                [this](task::Status status, std::string_view by, std::string_view reason) {
                  ask_stop(status, by, reason);
                }),
      notifier_(loop, launch_.contract.notify, capture_, notices_),
      prompts_(loop, tree_, input_, capture_.digest(), notices_,
               launch_.contract.interactive != task::Interactive::No),
      readiness_(loop, tree_, launch_, capture_,
                 {.on_ready = [this] { apply(task::event::BecameReady{}); },
                  .on_hopeless = [this] { peers_.tell_all(news("hopeless")); }}),
      stop_command_(loop, tree_, launch_),
      killer_(loop, tree_, launch_.contract, {launch_.home, launch_.shared_helpers, secrets_},
              {.on_gone = [this] { apply(task::event::TreeGone{}); },
               .on_stuck = [this] { peers_.tell_all(news("stuck")); },
               .before_ending_leftovers = [this] { criteria_.close_matches(); }}),
      staging_(loop, launch_, [this](const Result<>& staged) { start_command(staged); }),
      gate_(loop, launch_,
            {.on_go = [this] { staging_.enter(); },
             .on_wait =
                 [this] {
                   events_.note("queued", gate_.remark());
                   peers_.tell_all(news("changed"));
                 },
             .on_skip =
                 [this](const std::string& cause) {
                   apply(task::event::NotStarted{task::Status::Skipped, cause});
                 }}),
      retry_(loop),
      outcome_writer_(folder_) {}

void Keeper::begin() {
  if (inherited_.endpoint) {
    listener_.emplace(loop_, folder_.path(), std::move(inherited_.endpoint),
                      [this](os::File socket) {
                        peers_.admit(std::make_unique<protocol::Channel>(loop_, std::move(socket)));
                      });
  }
  if (inherited_.lifeline) {
    lifeline_.emplace(loop_, std::move(inherited_.lifeline));
    lifeline_->read([](std::string_view) {}, [this] { on_caller_gone(); });
  }
  if (!protocol::needs_only_an_entry(launch_.contract)) await_permit();
  gate_.begin();
  quiet_.set(seq_);
}

// It blocks, since nobody else knows of the run yet. A child that waits to execute ends with this
// process.
void Keeper::await_permit() {
  if (!inherited_.permit) return;
  const auto word = inherited_.permit.read_all(max_request_bytes).and_then(unpack);
  inherited_.permit.close();
  if (!word) {
    (void)os::remove_tree(folder_.path());
    os::exit_at_once(0);
  }
  auto permit = protocol::permit_from(*word);
  seq_ = permit.seq;
  launch_.warnings = std::move(permit.warnings);
  peers_.tell(&Peer::wants_output, {{"op", "starting"}});
}

void Keeper::apply(const task::Event& event) {
  const auto& stop = lifecycle_.history().stop;
  switch (lifecycle_.on(event)) {
    case task::Effect::None: return;
    case task::Effect::Announce:
      if (lifecycle_.phase() == task::Phase::Ready) events_.ready();
      return peers_.tell_all(news("changed"));
    case task::Effect::Note: {
      const auto& declared = std::get<task::event::Declared>(event).declaration.stop;
      return events_.note("declared", fmt::format("by {}: {}", declared.by, declared.reason));
    }
    case task::Effect::StopTree: events_.stop(*stop); return stop_tree();
    case task::Effect::StopUnborn: events_.stop(*stop); return finish();
    case task::Effect::CleanUp:
      stop_watching();
      return killer_.after_exit(launch_.passthrough == protocol::Passthrough::None);
    case task::Effect::Finish: return finish();
  }
}

void Keeper::ask_stop(task::Status status, std::string_view by, std::string_view reason) {
  tree_.collect();  // an exit that came first, though not yet seen, stands
  if (!exited_) apply(task::event::StopAsked{stop_record(status, by, reason)});
}

void Keeper::on_caller_gone() {
  constexpr std::string_view reason = "its caller is gone, and its lifetime is \"caller\"";
  capture_.release_late_output();
  if (launch_.manifest.from_prefix) return stop_for_prefix(launch_.manifest.caller, reason);
  ask_stop(task::Status::Terminated, launch_.manifest.caller, reason);
}

void Keeper::stop_tree() {
  stop_watching();
  killer_.prepare_stop();
  const auto& contract = launch_.contract;
  if (contract.stop_command.empty()) return killer_.stop();
  // The rest of the grace period is for the polite stop.
  stop_command_.run(
      contract.stop_command, contract.exit_criteria.stop_grace * 9 / 10,
      [this](const std::string& trouble) {
        if (!trouble.empty()) {
          launch_.warnings.push_back("stop_command did not succeed, so its work may go on: " +
                                     one_line(output::mask(trouble, secrets_), 200));
        }
        killer_.stop();
      });
}

void Keeper::stop_watching() {
  criteria_.stop_clocks();
  readiness_.stop_probes();
  if (lifecycle_.history().was_ready) peers_.tell_all(news("changed"));  // it is ready no more
}

void Keeper::finish() {
  await_permit();
  gate_.cancel();
  input_.close();
  prompts_.on_answer();
  capture_.finish();
  notifier_.flush();
  progress_.flush();
  outcome_ = final_record();
  staging_.close(*outcome_);
  quiet_.clear();
  store_outcome();
  peers_.tell_all(news("ended"));
}

// Freeing the lock without an outcome would make the run LOST. So while the disk refuses, the
// keeper stays and answers for it.
void Keeper::store_outcome() {
  const auto written = outcome_writer_.write(*outcome_);
  finished_ = written || written.error().code == Errc::NotFound || !listener_;
  if (!finished_) retry_.start(outcome_retry, [this] { store_outcome(); });
}

void Keeper::on_flow() {
  capture_.set_paused(peers_.output_is_backed_up());
}

void Keeper::leave() {
  listener_.reset();
  inherited_.lock.close();
  os::remove_endpoint(folder_.path());

  bool late = false;
  retry_.start(longest_farewell, [&] { late = true; });
  loop_.run_until([&] { return peers_.flushed(late ? &Peer::wants_output : nullptr); });
  retry_.stop();
  peers_.close_all();

  if (outcome_->duration >= shortest_synced_run) outcome_writer_.sync();
  os::restore_default_signal("SIGTERM");
  loop_.run_until([&] { return capture_.closed(); });
}

}  // namespace palms::keeper
