#include "remote/ssh_session.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "remote/bootstrap.hpp"

namespace palms::remote {
namespace {

constexpr std::size_t most_program_bytes = std::size_t{1} << 30;
constexpr std::size_t upload_piece_bytes = std::size_t{64} << 10;
constexpr std::size_t most_kept_text_bytes = 2048;
constexpr std::size_t most_complaint_bytes = 400;

// The far login shell may be fish or csh, so all that it gets to read is `sh`. Host keys are
// checked as the user's config says. A master connection of theirs is used, and none is made.
// Their log level could hide or bury the cause of a failure.
std::vector<std::string> ssh_arguments(const std::string& host) {
  return {"ssh",
          "-T",
          "-x",
          "-o",
          "BatchMode=yes",
          "-o",
          "ClearAllForwardings=yes",
          "-o",
          "ControlMaster=no",
          "-o",
          "RemoteCommand=none",
          "-o",
          "LogLevel=INFO",
          "--",
          host,
          "sh"};
}

void keep_the_end(std::string& text) {
  if (text.size() > most_kept_text_bytes) text.erase(0, text.size() - most_kept_text_bytes);
}

}  // namespace

SshSession::SshSession(os::ProcessTree& tree, Handlers handlers)
    : tree_(tree), handlers_(std::move(handlers)) {}

Result<std::unique_ptr<SshSession>> SshSession::start(os::Loop& loop, os::ProcessTree& tree,
                                                      const std::string& host,
                                                      os::Environment environment,
                                                      Handlers handlers) {
  std::unique_ptr<SshSession> session(new SshSession(tree, std::move(handlers)));
  auto input = os::Pipe::make(os::Pipe::Use::WeWrite);
  auto output = os::Pipe::make(os::Pipe::Use::WeRead);
  auto errors = os::Pipe::make(os::Pipe::Use::WeRead);
  for (const auto* pipe : {&input, &output, &errors}) PALMS_TRY(*pipe);
  // BatchMode does not reach the ssh of a jump host.
  environment["SSH_ASKPASS_REQUIRE"] = "never";
  environment.erase("PALMS_RUN_ID");
  const auto process = tree.start(
      {.arguments = ssh_arguments(host),
       .environment = std::move(environment),
       .folder = os::current_folder().value_or("/"),
       .input = &input->read_end,
       .output = &output->write_end,
       .errors = &errors->write_end},
      [](os::ProcessId) {},
      [alive = std::weak_ptr(session->alive_)](const os::Exit& exit) {
        if (const auto present = alive.lock()) (*present)->on_exit(exit);
      });
  PALMS_TRY(process);
  auto& self = *session;
  self.process_ = *process;
  self.input_.emplace(loop, std::move(input->write_end));
  self.output_.emplace(loop, std::move(output->read_end));
  self.errors_.emplace(loop, std::move(errors->read_end));
  self.output_->read([&self](std::string_view bytes) { self.take(bytes); }, [] {});
  self.errors_->read(
      [&self](std::string_view bytes) { keep_the_end(self.complaint_.append(bytes)); }, [] {});
  // Without it, a PALMS that is installed there still serves.
  self.program_ = os::read_file(os::own_program().value_or(""), most_program_bytes).value_or("");
  self.input_->write(bootstrap_script(
      {.name = fmt::format("{}-{}", PALMS_VERSION, hash_of(self.program_).substr(0, 12)),
       .system = os::system_name(),
       .bytes = self.program_.size()}));
  return session;
}

SshSession::~SshSession() {
  kill();
}

void SshSession::kill() {
  if (process_ && !tree_.signal_group(*process_, "SIGKILL")) os::send_signal(*process_, "SIGKILL");
}

void SshSession::send(const protocol::HostMessage& message) {
  input_->write(protocol::frame_of(to_json(message)));
}

void SshSession::take(std::string_view bytes) {
  handlers_.on_progress();
  if (frames_) {
    frames_->take(bytes, [this](const Json& json) {
      if (const auto message = protocol::host_message_from(json)) handlers_.on_message(*message);
    });
    if (!frames_->broken()) return;
    complaint_ = "something that the login there has started prints into the connection";
    return kill();
  }
  greeting_.append(bytes);
  if (const auto at = greeting_.find(protocol::relay_mark); at != std::string::npos) {
    frames_.emplace();
    input_->on_flushed({});
    std::string().swap(program_);
    complaint_.clear();
    return take(std::exchange(greeting_, {}).substr(at + protocol::relay_mark.size()));
  }
  if (greeting_.find(upload_mark) != std::string::npos) {
    greeting_.clear();
    input_->on_flushed([this] { upload_a_piece(); });
    upload_a_piece();
  }
  keep_the_end(greeting_);
}

void SshSession::upload_a_piece() {
  handlers_.on_progress();
  for (; uploaded_bytes_ < program_.size() && input_->queued() == 0;
       uploaded_bytes_ += upload_piece_bytes) {
    input_->write(program_.substr(uploaded_bytes_, upload_piece_bytes));
  }
}

// A banner comes first, and the cause last.
std::string SshSession::complaint() const {
  auto text = one_line(trim(complaint_).empty() ? greeting_ : complaint_, most_kept_text_bytes);
  if (text.size() > most_complaint_bytes)
    text = "…" + valid_utf8(text.substr(text.size() - most_complaint_bytes));
  while (text.ends_with('.')) text.pop_back();
  return text;
}

void SshSession::on_exit(const os::Exit& exit) {
  process_.reset();
  output_->drain();
  errors_->drain();
  const auto said = complaint();
  std::exchange(handlers_.on_end,
                {})(said.empty() ? fmt::format("ssh ended with exit code {}", exit.code) : said);
}

}  // namespace palms::remote
