// Every secret here is made up, and put together at run time so that no scanner takes it for real.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "output/masker.hpp"
#include "output/secret_rules.hpp"

namespace palms::output {
namespace {

using Variables = std::map<std::string, std::string>;

std::string made_up(std::size_t size) {
  std::string text;
  while (text.size() < size) text += "Mq7aD3eUp9Zx";
  return text.substr(0, size);
}

// `secret` stands between `before` and `after`.
struct Leak {
  std::string before;
  std::string secret;
  std::string after;
  Variables variables;
};

Leak variable(const std::string& name, const std::string& value) {
  return {"got ", value, " here", {{name, value}}};
}

std::vector<Leak> leaks() {
  return {
      variable("API_TOKEN", "madeup-0001-x"),
      variable("DB_PASS", "madeup-0002-x"),
      variable("MYSQL_PWD", "madeup-0003-x"),
      variable("GH_PAT", "madeup-0004-x"),
      variable("APIKEY", "madeup-0005-x"),
      variable("SSH_PASSPHRASE", "made up of four"),
      variable("PGPASSWORD", "correcthorsebattery"),
      variable("db_password", "made7up"),
      variable("SECRET_KEY_BASE", "0123456789abcdef0123456789abcdef"),
      variable("HEROKU_API_KEY", "12345678-aaaa-bbbb-cccc-1234567890ab"),
      variable("STRIPE_KEY", "madeup-0006-x"),
      variable("GITHUB_TOKEN_2", "madeup-0007-x"),
      variable("npm_config__authToken", "madeup-0008-x"),
      variable("AWS_SECRET_ACCESS_KEY", "/" + made_up(20) + "/" + made_up(18)),
      variable("ADMIN_PASSWORD", "xkqjzvbwpt"),
      variable("SECRETS", "12345678"),
      {"login with ", "madeup-9", " refused", {{"DATABASE_URL", "postgres://app:madeup-9@db/app"}}},
      {"using ghp_", made_up(36)},
      {"(github_pat_", made_up(22) + "_" + made_up(59), ")"},
      {"glpat-", "Mq7aD3-eUp9Zx_Mq7aD3", "."},
      {"xoxb-", "1234567890-1234567890-" + made_up(24)},
      {"Incorrect key sk-", made_up(48), ", try again"},
      {"sk-ant-", "api03-" + made_up(90)},
      {"sk_live_", made_up(24)},
      {"npm_", made_up(36)},
      {"hf_", made_up(34)},
      {"AIza", made_up(35)},
      {"id AKIA", "MADEUP7MADEUP7AB", " was used"},
      {"SG.", made_up(22) + "." + made_up(43)},
      {"jwt eyJ", made_up(30) + ".eyJ" + made_up(60) + "." + made_up(43), " expired"},
      {R"("first\nghs_)", made_up(36), R"(\n")"},
      {"> Authorization: Bearer ", "madeup.0010", "\r"},
      {"authorization: Basic ", "bWFkZTp1cA==", ""},
      {R"({"Authorization": "token )", "madeup-0011", R"("})"},
      {"sent Bearer ", made_up(32), " twice"},
      {"curl -H 'X-Api-Key: ", "madeup-0012", "' example.org"},
      {"postgres://postgres:", "postgres", "@db:5432/app"},
      {"redis://:", "m@de-up", "@cache:6379"},
      {"amqp://app:", "made/up", "@queue/"},
      {"fatal: https://x-access-token:", made_up(12), "@example.org/a.git/"},
      {"https://hooks.slack.com/services/", "T000/B000/" + made_up(24)},
      {"GET /v1?access_token=", "madeup0013", "&page=2"},
      {"https://a.example.org/b?sv=1&sig=", made_up(40) + "%3D"},
      {"POSTGRES_PASSWORD=", "postgres"},
      {"+ export NPM_TOKEN='", "made up", "'; make"},
      {"declare -x DB_PASS=\"", "ma\\\"de", "\""},
      {"$env:API_TOKEN = \"", "madeup-token", "\""},
      {"  SIGNING_SECRET: ", "madeup-secret"},
      {"deploy --password=", "sunshine", " --force"},
      {"deploy --token ", "madeup-0014", " --force"},
      {R"({"password": ")", "made!up!", R"(", "user": "a"})"},
      {R"("{\"client_secret\":\")", "madeup-0015", R"(\"}")"},
      {"  apiKey: '", "madeup-0016", "',"},
      {"aws_secret_access_key = ", made_up(20) + "/" + made_up(19)},
      {"//registry.example.org/:_authToken=", "madeup-0017"},
      {"Server=db;Uid=a;Pwd=", "madeup-0018", ";"},
  };
}

struct Readable {
  std::string text;
  Variables variables;
};

Readable setting(const std::string& name, const std::string& value) {
  return {name + "=" + value + " and " + value, {{name, value}}};
}

std::vector<Readable> look_alikes() {
  const std::string sha = "3f786850e387550fdab836ed7e6dc881de23001b";
  const std::string uuid = "123e4567-e89b-12d3-a456-426614174000";
  return {
      {"role \"postgres\" does not exist", {{"POSTGRES_PASSWORD", "postgres"}}},
      {"wrong password for rabbitmq", {{"A_PASSWORD", "password"}, {"B_PASS", "rabbitmq"}}},
      {"mode development", {{"JWT_SECRET", "development"}}},
      {"no role app_user", {{"DB_USER", "app_user"}, {"DB_PASSWORD", "app_user"}}},
      setting("TOKENIZER_NAME", "tiny-model-v2"),
      setting("TOKENIZERS_PARALLELISM", "false"),
      setting("AUTH_TOKEN_PATH", "conf/auth-v2"),
      setting("DB_PASSWORD_FILE", "/run/secrets/db1"),
      setting("SSH_KEY", "/home/me/.ssh/id_ed25519"),
      setting("TLS_KEY", "C:\\certs\\server1"),
      setting("GOOGLE_APPLICATION_CREDENTIALS", "conf/account-1.json"),
      setting("SSH_AUTH_SOCK", "agent.12345"),
      setting("PWD", "work/project-1"),
      setting("OLDPWD", "work/project-2"),
      setting("PATH", "bin-1:bin-2"),
      setting("KEYBOARD", "pc105-intl"),
      setting("MONKEY", "banana-123"),
      setting("BYPASS", "proxy-1234"),
      setting("MAX_TOKENS", "10000000"),
      setting("TOKEN_URL", "https://example.org/oauth2/token"),
      setting("SECRET_NAME", "prod-db-2024"),
      setting("KMS_KEY_ID", uuid),
      setting("CACHE_KEY", sha),
      setting("IDEMPOTENCY_KEY", uuid),
      setting("STRIPE_PUBLIC_KEY", "pk-" + made_up(20)),
      setting("GIT_AUTHOR_NAME", "somebody-1"),
      setting("USE_TOKEN", "true"),
      {"commit " + sha},
      {"request " + uuid + " failed"},
      {"docker://alpine:3.19@sha256:" + sha + sha.substr(0, 24)},
      {"integrity sha512-" + made_up(86) + "=="},
      {"http://example.org:8080/@scope/pkg"},
      {"ssh://git@example.org:22/a.git and git@example.org:a/b.git"},
      {"file:///C:/work/node_modules/@types/node"},
      {"postgres://app:${DB_PASS}@db/app"},
      {"export API_TOKEN=$(cat file) B_TOKEN=\"$OTHER_2\" C_TOKEN= make"},
      {"GITHUB_TOKEN: ***"},
      {"API_TOKEN=<your token>"},
      {"API_TOKEN=[masked]"},
      {"API_TOKEN: required"},
      {"SyntaxError: Unexpected token: identifier2"},
      {"--- PASS: TestLogin2024 (0.00s)"},
      {"PASS=12 FAIL=0"},
      {"Culture=neutral, PublicKeyToken=0123456789abcdef"},
      {"echo \"API_TOKEN=\"$token"},
      {"src/token.go:12:3: undefined: password2"},
      {"token = lexer.next2(); password = args[1]; secret = self.secret_v2"},
      {"expected Token::Ident2000, password: String"},
      {"assert token == expected_1234"},
      {"key: user_12345678"},
      {"error: invalid token: signature is invalid"},
      {"--password PASSWORD  the password; --token string"},
      {"Authorization: Bearer $TOKEN, Authorization: required"},
      {"Bearer authentication-is-required-here"},
      {"npm_package_devDependencies_typescript hf_hub_download_with_progress"},
      {"sk-learn-compatible-estimators task-" + made_up(24)},
      {"ASIAN_LANGUAGE_SUPPORT"},
      {"-----BEGIN CERTIFICATE-----\n" + made_up(64) + "\n-----END CERTIFICATE-----"},
      {"-----BEGIN PUBLIC KEY-----\n" + made_up(64) + "\n-----END PUBLIC KEY-----"},
      {"expected -----BEGIN PRIVATE KEY-----\nin /home/someone/project/certificates/server"},
  };
}

// Whole, in two reads cut at every byte, and byte by byte, among enough text for the quick search.
void expect_masked_as(std::string text, std::string wanted, const Variables& variables = {}) {
  const auto secrets = secrets_in(variables);
  EXPECT_EQ(mask(text, secrets), wanted);
  const std::string filler = "\nsome ordinary words, on a line that is longer than a block\n";
  text = filler + text + filler;
  wanted = filler + wanted + filler;
  Masker bytewise(secrets);
  std::string of_bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    Masker masker(secrets);
    std::string masked(masker.feed(text.substr(0, at)));
    masked += masker.feed(text.substr(at));
    ASSERT_EQ(masked.append(masker.finish()), wanted) << "cut at " << at;
    of_bytes += bytewise.feed(text.substr(at, 1));
  }
  EXPECT_EQ(of_bytes.append(bytewise.finish()), wanted);
}

std::string between(std::string_view before, std::string_view middle, std::string_view after) {
  return fmt::format("{}{}{}", before, middle, after);
}

TEST(Secrets, AreMaskedInTheirUsualForms) {
  for (const auto& [before, secret, after, variables] : leaks())
    expect_masked_as(between(before, secret, after), between(before, "[masked]", after), variables);
}

TEST(Secrets, AreMaskedWhereverAColourCodeSplitsThem) {
  for (const auto& [before, secret, after, variables] : leaks()) {
    const auto secrets = secrets_in(variables);
    for (std::size_t at = 0; at < before.size() + secret.size(); ++at) {
      auto wanted = between(before, "[masked]", after);
      if (at <= before.size()) wanted.insert(at, "\x1B[1;31m");
      ASSERT_EQ(mask(between(before, secret, after).insert(at, "\x1B[1;31m"), secrets), wanted);
    }
  }
  expect_masked_as("gh\x1B[0mp_Mq7a\x1B(B\x1B[m" + made_up(32), "gh\x1B[0mp_[masked]");
}

TEST(Secrets, AreMaskedInUtf16) {
  for (const auto& [before, secret, after, variables] : leaks()) {
    const auto wide = [&](const std::string& middle) {
      return encode("\uFEFF" + between(before, middle, after), Encoding::Utf16Little);
    };
    EXPECT_EQ(mask(wide(secret), secrets_in(variables)), wide("[masked]")) << before;
  }
}

TEST(Secrets, LookAlikesStayReadable) {
  for (const auto& [text, variables] : look_alikes()) expect_masked_as(text, text, variables);
}

TEST(Secrets, APrivateKeyIsMaskedHoweverItsLinesAreWritten) {
  const std::string head = std::string("-----BEGIN RSA ") + "PRIVATE KEY-----";
  const std::string foot = std::string("-----END RSA ") + "PRIVATE KEY-----";
  for (const std::string end : {"\n", "\r\n", "\n    ", " "}) {
    expect_masked_as(fmt::format("{1}{0}{2}{0}{2}{0}Mq7a=={0}{3}", end, head, made_up(64), foot),
                     fmt::format("{1}{0}[masked]{0}[masked]{0}[masked]{0}{2}", end, head, foot));
  }
  expect_masked_as(head + "\\n" + made_up(64) + "\\nMq7a==\\n" + foot,
                   head + "\\n[masked][masked]" + foot);
  expect_masked_as(head + "\nweb | " + made_up(64) + "\nerror: the key is cut short",
                   head + "\nweb | [masked]\nerror: the key is cut short");
}

TEST(Secrets, OneThatWaitsBehindAnUndecidedValueIsNotForgotten) {
  const std::string head = std::string("-----BEGIN ") + "PRIVATE KEY----- password: 'a ";
  expect_masked_as(head + made_up(64) + " ----- and more words'",
                   head + "[masked] ----- and more words'");
}

}  // namespace
}  // namespace palms::output
