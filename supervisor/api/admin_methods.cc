#include "supervisor/api/admin_methods.h"

#include "policy/config/added_profiles.h"
#include "policy/config/keys.h"
#include "supervisor/api/params.h"

namespace sandboxd {
namespace {

JsonObject describe_config(const Config& config, const ConfigSource& source) {
  JsonObject values;
  for (const auto& [name, value] : show_config(config)) values.add(name, value);
  JsonArray overridden;
  for (const Setting& setting : source.overrides) overridden.add(setting.name);
  const std::string& file = source.file;
  return JsonObject()
      .add("file", file.empty() ? std::nullopt : std::optional(file))
      .add("values", values)
      .add("overridden", overridden)
      .add("profileStore", profile_store_in(config.state_dir));
}

void reload(Control& control, const Call& call) {
  control.reload([call](const Control::ConfigResult& need_restart) {
    if (need_restart) return call.succeed(JsonObject().add("needRestart", JsonArray::of(*need_restart)));
    Error error = need_restart.error();
    error.hint =
        error.code == ErrorCode::InvalidConfig
            ? "The old configuration stays in force."
            : "The configuration is in force. The profile's old template keeps serving, if it has one.";
    call.fail(error);
  });
}

void check_config(Control& control, const Call& call) {
  control.check_config([call](const Control::ConfigResult& checked) {
    checked ? call.succeed({}) : call.fail(checked.error());
  });
}

void restart(Pools& pools, const Call& call) {
  pools.renew_all([call](const Result<>& renewed) {
    if (renewed) return call.succeed({});
    call.fail({.code = ErrorCode::Unavailable,
               .message = renewed.error(),
               .hint = "Its old template keeps serving, if it has one."});
  });
}

void drain(Control& control, const Call& call, const Members& members) {
  Params params(members);
  const bool resumes = params.boolean("resume").value_or(false);
  if (call.rejects(params.finish())) return;
  if (resumes)
    return control.resume() ? call.succeed({})
                            : call.fail({ErrorCode::Unavailable, "The daemon is stopping."});
  control.drain([call](bool is_idle) {
    is_idle ? call.succeed({})
            : call.fail({ErrorCode::Aborted, "The daemon was resumed before its jobs had ended."});
  });
}

}  // namespace

void add_admin_methods(Methods& methods, const Config& config, Control& control, Pools& pools) {
  methods["status"] =
      without_params(Access::Anyone, [&](const Call& call) { call.succeed(control.status(call.caller())); });
  methods["config.get"] = without_params(Access::Administrators, [&](const Call& call) {
    call.succeed(describe_config(config, control.config_source()));
  });
  methods["config.check"] =
      without_params(Access::Administrators, [&](const Call& call) { check_config(control, call); });
  methods["reload"] =
      without_params(Access::Administrators, [&](const Call& call) { reload(control, call); });
  methods["restart"] =
      without_params(Access::Administrators, [&](const Call& call) { restart(pools, call); });
  methods["drain"] = {Access::Administrators,
                      [&](const Call& call, const Members& members) { drain(control, call, members); }};
}

}  // namespace sandboxd
