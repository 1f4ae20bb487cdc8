// A config file's text together with its values.
//
// Every edit is made in the text, which is then read again. It is kept only if the values are
// exactly the old ones with that one change.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"
#include "config_edit/syntax.hpp"

namespace palms::config_edit {

// One changed value. `before` may hold the user's secrets.
struct Edit {
  KeyPath path;
  std::optional<Json> before;
  std::optional<Json> after;
};

class Document {
 public:
  // Every error starts with `name` and the place in the text.
  static Result<Document> parse(std::string name, std::string text, Syntax syntax);

  const std::string& text() const { return text_; }
  const std::vector<Edit>& edits() const { return edits_; }

  // Null when absent. An edit ends the result's life.
  const Json& at(const KeyPath& path) const;
  bool has(const KeyPath& path) const;

  // Fails unless the value is absent or of that type, and is reached through objects that have
  // each key at most once.
  Result<> require(const KeyPath& path, Json::value_t type) const;
  Error fault(const KeyPath& path, std::string_view cause, Errc code = Errc::BadInput) const;

  // Makes the objects on the way. An equal value is left as it is written.
  Result<> set(const KeyPath& path, const Json& value);
  Result<> erase(const KeyPath& path);

  // Whether that is a JSON object or list with nothing in it, not even a comment.
  bool is_bare(const KeyPath& path) const;

 private:
  Document(std::string name, std::string text, Syntax syntax, Json root);

  Result<> adopt(std::string text, Edit edit);

  std::string name_;
  std::string text_;
  Syntax syntax_;
  Json root_;
  std::vector<Edit> edits_;
};

}  // namespace palms::config_edit
