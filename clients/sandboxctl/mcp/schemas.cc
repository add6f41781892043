#include "clients/sandboxctl/mcp/schemas.h"

#include <algorithm>

namespace sandboxd::cli {
namespace {

// Said here, since the daemon knows a profile's libraries only once it has started it.
constexpr auto kBuiltInProfiles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"documents",
     "adds pdf-lib, docx, pptxgenjs, exceljs, fonts, and charts by `await "
     "require(\"charts\").render(vegaLite, {format: \"png\"})`"},
    {"data",
     "adds lodash, papaparse, dayjs, exceljs, charts, and SQL by `await require(\"duckdb\").query(sql, "
     "{table: "
     "rowsOrCsvText})`"},
});

JsonObject of_type(std::string_view type) {
  return JsonObject().add("type", type);
}

JsonObject array_of(const JsonObject& items) {
  return of_type("array").add("items", items);
}

JsonObject object_with(const JsonObject& properties, std::initializer_list<const char*> required) {
  return of_type("object").add("properties", properties).add("required", JsonArray::of(required));
}

// Given a schema without a type, some clients send the value as a string, and others refuse the tool.
JsonObject any_value() {
  JsonArray kinds;
  kinds.add(of_type("object").add("additionalProperties", true)).add(array_of({}));
  for (const char* type : {"string", "number", "boolean", "null"}) kinds.add(of_type(type));
  return JsonObject().add("anyOf", kinds);
}

JsonObject files_schema() {
  JsonArray contents;
  contents.add(of_type("string"));
  for (const char* kind : {"base64", "uri"})
    contents.add(object_with(JsonObject().add(kind, of_type("string")), {kind}));
  return of_type("object")
      .add("description",
           "Files to write before the code runs, by path: text, {base64}, or the {uri} of a file in an "
           "earlier "
           "result.")
      .add("additionalProperties", JsonObject().add("anyOf", contents));
}

JsonObject profile_schema(const std::vector<std::string>& profiles) {
  std::string description = "The set of libraries; leave it out for the default.";
  for (const auto& [name, libraries] : kBuiltInProfiles) {
    if (std::ranges::contains(profiles, name)) description += text(" `{}` {}.", name, libraries);
  }
  JsonObject schema = of_type("string").add("description", description);
  if (!profiles.empty()) schema.add("enum", JsonArray::of(profiles));
  return schema;
}

}  // namespace

JsonObject run_input_schema(const Runner& runner, const std::vector<std::string>& profiles,
                            bool takes_session) {
  JsonObject properties;
  properties.add("code", of_type("string").add("description", "The code to run."))
      .add("data",
           any_value().add("description", runner.language == "shell"
                                              ? "Standard input: text as it is, and anything else as JSON."
                                              : "Any JSON value, which the code gets as `data`."));
  if (runner.language.empty()) properties.add("profile", profile_schema(profiles));
  properties.add("files", files_schema())
      .add("collect",
           array_of(of_type("string"))
               .add("description", "Files or folders to attach to the result. You will see an image."));
  if (takes_session) {
    properties.add("session",
                   of_type("string").add("description",
                                         "The `session` of an earlier result. Leave it out to start anew."));
  }
  return object_with(properties, {"code"}).add("additionalProperties", false);
}

JsonObject run_output_schema() {
  const JsonObject string = of_type("string");
  const auto error =
      JsonObject().add("code", string).add("message", string).add("retryable", of_type("boolean"));
  JsonObject file;
  for (const char* name : {"uri", "name", "mimeType", "text"}) file.add(name, string);
  file.add("size", of_type("integer"));
  JsonObject properties;
  properties.add("ok", of_type("boolean"))
      .add("value", any_value())
      .add("valueText", of_type("string").add("description", "JSON text in place of `value`, perhaps cut."))
      .add("error", object_with(error, {"code", "message", "retryable"}))
      .add("log", string)
      .add("files", array_of(object_with(file, {"uri", "name", "mimeType", "size"})))
      .add("notes", array_of(string))
      .add("session", string);
  return object_with(properties, {"ok"});
}

JsonObject search_input_schema() {
  JsonObject properties;
  properties
      .add("query", of_type("string").add("description", "A few words on what you need, or a tool's name."))
      .add("language", of_type("string")
                           .add("description", "Of the code that will call them; javascript if left out.")
                           .add("enum", JsonArray().add("javascript").add("python").add("shell")));
  return object_with(properties, {"query"}).add("additionalProperties", false);
}

}  // namespace sandboxd::cli
