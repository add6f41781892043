import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Daemon } from "../../support/daemon.mjs";
import { newFolder, program, sandboxctl, start, until } from "../../support/processes.mjs";

/** A daemon as an operator runs it: with a file and a state folder of its own. */
export class Service {
  folder = newFolder();
  file = join(this.folder, "sandboxd.toml");
  state = join(this.folder, "state");
  daemon = new Daemon();

  configure(toml = "") {
    writeFileSync(this.file, `state_dir = "${this.state}"\npool.warm = 1\npool.queue_timeout = "2m"\n${toml}`);
    return this;
  }

  async start() {
    this.child = start(program, ["--config", this.file, "--socket", this.daemon.socket]);
    await until(() => this.child.output.stderr.includes("listening"));
    return this;
  }

  async stop() {
    this.child.kill();
    await this.child.ended;
  }

  /** Runs sandboxctl. `said` is all that it printed. */
  async ctl(words, env) {
    const { status, stdout, stderr } = await start(sandboxctl, ["--socket", this.daemon.socket, ...words], env).ended;
    return { status, stdout, said: stdout + stderr };
  }

  valueOf(profile, code) {
    return this.daemon.profile(profile).valueOf(code);
  }
}
