// Runs in workerd. The code comes in a header, so that the data in the body is parsed once, by the job's own worker.

export default {
  fetch(request, { LOADER }) {
    const code = decodeURIComponent(request.headers.get("code"));
    const job = `export default { fetch: async (request) => Response.json((${code})(await request.json())) };`;
    return LOADER.load({
      compatibilityDate: "2026-12-01",
      // No job needs Node's modules, and a worker starts sooner without them.
      compatibilityFlags: ["no_nodejs_compat", "no_nodejs_compat_v2"],
      mainModule: "job.js",
      modules: { "job.js": job },
      globalOutbound: null,
    })
      .getEntrypoint()
      .fetch(request);
  },
};
