#include "task/field_io.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "task/values.hpp"

namespace palms::task {
namespace {

template <typename Target, typename Value>
Result<> assign(Target* target, Result<Value> value) {
  if (!value) return fail(value.error());
  *target = std::move(*value);
  return {};
}

struct FieldReader {
  const Field& field;
  const Json& value;

  Result<> operator()(std::string* text) const {
    PALMS_TRY(assign(text, read_text(value)));
    if (field.type == FieldType::Name && text->size() > max_name_bytes) {
      return fail(Errc::BadInput, fmt::format("is over {} bytes; shorten it", max_name_bytes));
    }
    return {};
  }
  Result<> operator()(bool* flag) const { return assign(flag, read_flag(value)); }
  Result<> operator()(std::int64_t* number) const {
    if (field.type == FieldType::Size)
      return assign(number, read_size(value, field.min, field.max));
    return assign(number, read_number(value, field.min, field.max));
  }
  Result<> operator()(Millis* duration) const {
    return assign(duration, read_duration(value, field.min, field.max));
  }
  Result<> operator()(std::vector<std::string>* texts) const {
    return assign(texts, read_texts(value));
  }
  template <typename Value>
  Result<> operator()(std::optional<Value>* optional) const {
    return (*this)(&optional->emplace());
  }

  Result<> operator()(unsigned char* choice) const {
    const auto choices = split(field.choices, '|');
    const auto word =
        read_flag(value).value_or(true) ? lower_ascii(read_text(value).value_or("")) : "no";
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
      return fail(Errc::BadInput,
                  fmt::format("must be one of \"{}\", not {}", fmt::join(choices, "\", \""),
                              clip(dump_json(value), 60)));
    }
    *choice = static_cast<unsigned char>(found - choices.begin());
    return {};
  }

  Result<> operator()(std::vector<std::int64_t>* numbers) const {
    numbers->clear();
    for (const auto& item : read_list(value)) {
      PALMS_TRY(assign(&numbers->emplace_back(), read_number(item, field.min, field.max)));
    }
    std::ranges::sort(*numbers);
    numbers->erase(std::unique(numbers->begin(), numbers->end()), numbers->end());
    return {};
  }

  Result<> operator()(EnvChanges* env) const {
    const auto object = read_object(value);
    if (!object) return fail(Errc::BadInput, R"(must be an object such as {"NAME": "value"})");
    for (const auto& [name, setting] : object->get_ref<const Json::object_t&>()) {
      if (name.empty() || name.find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
        return fail(Errc::BadInput, "has a name that is empty or holds \"=\" or a NUL character");
      }
      auto& entry = (*env)[name];
      if (setting.is_null()) continue;
      auto text = setting.is_boolean() ? dump_json(setting) : read_text(setting);
      if (!text) {
        return fail(Errc::BadInput, fmt::format("has a value for {} that {}", one_line(name, 60),
                                                text.error().message));
      }
      entry = std::move(*text);
    }
    return {};
  }
};

struct FieldWriter {
  const Field& field;

  template <typename Value>
  Json operator()(Value* plain) const {
    return *plain;
  }
  template <typename Value>
  Json operator()(std::optional<Value>* optional) const {
    return *optional ? (*this)(&**optional) : Json();
  }
  Json operator()(Millis* duration) const { return duration->count(); }
  Json operator()(unsigned char* choice) const {
    return std::string(split(field.choices, '|').at(*choice));
  }
  Json operator()(EnvChanges* env) const {
    auto object = Json::object();
    for (auto& [name, setting] : *env) object[name] = (*this)(&setting);
    return object;
  }
};

}  // namespace

Result<> read_field(const Field& field, const Json& value, Contract& contract) {
  return std::visit(FieldReader{field, value}, field.slot(contract));
}

Json field_value(const Field& field, const Contract& contract) {
  return std::visit(FieldWriter{field}, field.slot(const_cast<Contract&>(contract)));
}

}  // namespace palms::task
