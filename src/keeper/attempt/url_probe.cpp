#include "keeper/attempt/url_probe.hpp"

#include <utility>

#include "base/text.hpp"

namespace palms::keeper {
namespace {

// A development server may compile the page at the first request.
constexpr Millis longest_http_answer{30000};

}  // namespace

UrlProbe::UrlProbe(const RunContext& run, const task::Contract& contract)
    : loop_(run.loop),
      url_(task::parse_ready_url(contract.ready.url, contract.fixed_port())
               .value_or(task::ReadyUrl())),
      port_(run, contract, url_.port) {}

void UrlProbe::ask(OnDone on_done) {
  port_serves_ = port_serves_ ? port_.still_serves() : port_.serves();
  status_.clear();
  port_serves_ ? ask_at(0, std::move(on_done)) : on_done(false);
}

void UrlProbe::cancel() {
  request_.reset();
  port_serves_ = false;
}

void UrlProbe::ask_at(std::size_t address, OnDone on_done) {
  if (address == url_.addresses.size()) return on_done(false);
  request_ = std::make_unique<os::TcpRequest>(
      loop_, url_.addresses[address], url_.port, url_.request, longest_http_answer,
      [this, address, done = std::move(on_done)](const std::string& line) {
        if (!line.starts_with("HTTP/")) return ask_at(address + 1, done);
        status_ = one_line(line.substr(line.find(' ') + 1), 60);
        done(status_.starts_with('2') || status_.starts_with('3'));
      });
}

std::string UrlProbe::trouble() const {
  if (!port_serves_) return port_.trouble();
  return status_.empty() ? "ready.url has given no HTTP answer" : "ready.url answers " + status_;
}

}  // namespace palms::keeper
