// One daemon for the test file that imports this.

import { startDaemon } from "../../support/daemon.mjs";

export const daemon = await startDaemon();
export const { execute, valueOf } = daemon.profile("default");
