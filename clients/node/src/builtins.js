"use strict";

// Node's own modules, each loaded when it is first used. A bundle in ES module format has no `require`, and Node before
// 20.16 has no `getBuiltinModule`.

module.exports = {
  asyncHooks: () => process.getBuiltinModule?.("node:async_hooks") ?? require("node:async_hooks"),
  childProcess: () => process.getBuiltinModule?.("node:child_process") ?? require("node:child_process"),
  crypto: () => process.getBuiltinModule?.("node:crypto") ?? require("node:crypto"),
  fs: () => process.getBuiltinModule?.("node:fs") ?? require("node:fs"),
  net: () => process.getBuiltinModule?.("node:net") ?? require("node:net"),
  os: () => process.getBuiltinModule?.("node:os") ?? require("node:os"),
  path: () => process.getBuiltinModule?.("node:path") ?? require("node:path"),
  tls: () => process.getBuiltinModule?.("node:tls") ?? require("node:tls"),
  util: () => process.getBuiltinModule?.("node:util") ?? require("node:util"),
};
