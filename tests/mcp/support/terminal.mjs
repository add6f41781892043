import { newFolder, sandboxctl, start, until } from "../../support/processes.mjs";

/** The repl on a pseudo-terminal, which util-linux's `script` provides. */
export async function openTerminal(daemon, { flags = "", home = newFolder() } = {}) {
  const env = { PROGRAM: sandboxctl, SANDBOXD_SOCKET: daemon.socket, HOME: home, TERM: "xterm", NO_COLOR: "1" };
  // The terminal's modes are printed before and after.
  const command = `trap : INT; stty cols 200 rows 50; stty -g; "$PROGRAM" repl ${flags}; echo "status $?"; stty -g`;
  const terminal = start("script", ["-qec", command, "/dev/null"], env);

  /** Gives what was drawn, once that matches. */
  async function type(keys, expected) {
    const seen = terminal.output.stdout.length;
    const drawn = () => terminal.output.stdout.slice(seen).replaceAll("\r\n", "\n");
    terminal.stdin.write(keys);
    await until(() => expected.test(drawn())).catch(() => {
      throw new Error(`${JSON.stringify(keys)} drew ${JSON.stringify(drawn())}, and not ${expected}`);
    });
    return drawn();
  }

  /** Gives what was printed between the line and the next prompt. */
  const enter = async (keys) => (await type(`${keys}\r`, /\n(>|>>>|\.\.\.|\$) $/)).split("\n").slice(1, -1).join("\n");

  await type("", /\n(>|>>>|\$) $/);
  return { type, enter, ended: terminal.ended };
}
