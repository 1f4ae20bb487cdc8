#include "client/start/reserve.hpp"

#include "client/query/lookup.hpp"
#include "store/index/subscriptions.hpp"
#include "store/queue.hpp"

namespace palms::client {
namespace {

bool is_equal(const protocol::Launch& launch, const store::RunRow& run) {
  return store::contract_hash(launch.contract, run.run_id) == run.hash;
}

std::optional<Reservation> by_request(store::Sqlite& database, const protocol::Launch& launch) {
  if (launch.contract.request_id.empty()) return std::nullopt;
  auto run = store::run_by_request(database, launch.contract.request_id);
  if (!run || store::RunFolder(launch.home, run->run_id).look().as == store::RunProbe::As::Void)
    return std::nullopt;
  return Reservation{
      is_equal(launch, *run) ? Reservation::Kind::Join : Reservation::Kind::RequestDiffers,
      std::move(*run)};
}

std::optional<Reservation> by_name(store::Sqlite& database, const protocol::Launch& launch,
                                   const std::string& ignored, const std::string& outdated) {
  const auto& contract = launch.contract;
  if (contract.task_id.empty()) return std::nullopt;
  auto run = latest_named(database, launch.home, launch.manifest.workspace, contract.task_id);
  if (!run || run->run_id == ignored) return std::nullopt;
  const store::RunFolder folder(launch.home, run->run_id);
  const auto probe = folder.look();
  const bool replace = contract.replace || run->run_id == outdated;
  if (probe.as == store::RunProbe::As::Live) {
    if (replace) return Reservation{Reservation::Kind::Replace, std::move(*run)};
    return Reservation{
        is_equal(launch, *run) ? Reservation::Kind::Join : Reservation::Kind::NameTaken,
        std::move(*run)};
  }
  const bool lost = probe.outcome && probe.outcome->status == task::Status::Lost;
  if ((lost || folder.keeps_processes()) && replace)
    return Reservation{Reservation::Kind::Replace, std::move(*run)};
  return std::nullopt;
}

}  // namespace

Reservation reserve(store::Sqlite& database, const protocol::Launch& launch,
                    const std::string& waiter, const std::string& ignored,
                    const std::string& outdated) {
  const auto& manifest = launch.manifest;
  auto found = by_request(database, launch);
  if (!found) found = by_name(database, launch, ignored, outdated);
  if (found && found->kind == Reservation::Kind::Replace) return *found;
  // A rebuild may have indexed this folder already, without its name and request id.
  if (const auto early = store::run_by_id(database, manifest.run_id))
    store::forget_run(database, *early);
  if (!found && !manifest.queue.empty()) {
    const auto placed = store::take_place_in_queue(database, launch.home, manifest);
    if (!placed) throw store::SqlError(placed.error().code, placed.error().message);
  }
  if (!found) found = Reservation{Reservation::Kind::New, store::add_run(database, manifest)};
  if (found->kind == Reservation::Kind::Join)
    store::add_request(database, manifest.request_id, found->run.seq);
  if (found->kind == Reservation::Kind::New || found->kind == Reservation::Kind::Join) {
    store::subscribe(database, found->run.seq, manifest.caller, waiter);
  }
  return *found;
}

Reservation reserve_id(store::Sqlite& database, const store::Manifest& manifest,
                       const std::string& waiter) {
  Reservation reservation{Reservation::Kind::New, store::add_run(database, manifest)};
  store::subscribe(database, reservation.run.seq, manifest.caller, waiter);
  return reservation;
}

}  // namespace palms::client
