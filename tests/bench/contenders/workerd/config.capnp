using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "loader", worker = (
      modules = [(name = "loader.mjs", esModule = embed "loader.mjs")],
      compatibilityDate = "2026-12-01",
      bindings = [(name = "LOADER", workerLoader = ())],
    )),
    # Replaces the built-in service of this name, so that the loader reaches no network either.
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "jobs", http = (), service = "loader")],
);
