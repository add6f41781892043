// Vega is loaded by the first call, so a profile whose warm-up draws no chart does not hold it.
module.exports = {
  render: async (spec, options) => require("./charts/render.js").render(spec, options),
};
