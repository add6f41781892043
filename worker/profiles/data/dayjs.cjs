module.exports = require("dayjs");

// esbuild bundles every file that these patterns match, and throws for any other.
module.findSubmodule = (path) => {
  const [folder, name] = path.split("/");
  try {
    if (folder === "plugin") return require(`../node_modules/dayjs/plugin/${name}.js`);
    if (folder === "locale") return require(`../node_modules/dayjs/locale/${name}.js`);
  } catch {
    return undefined;
  }
};
