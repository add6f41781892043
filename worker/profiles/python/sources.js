// The modules of _sandbox/, as text.

import __init__ from "./_sandbox/__init__.py";
import calls from "./_sandbox/calls.py";
import environment from "./_sandbox/environment.py";
import errors from "./_sandbox/errors.py";
import hashes from "./_sandbox/hashes.py";
import job from "./_sandbox/job.py";
import network from "./_sandbox/network.py";
import programs from "./_sandbox/programs.py";
import setup from "./_sandbox/setup.py";
import system from "./_sandbox/system.py";
import tools from "./_sandbox/tools.py";
import values from "./_sandbox/values.py";
import warm_up from "./_sandbox/warm_up.py";
import wheels from "./_sandbox/wheels.py";

export const sources = {
  __init__,
  calls,
  environment,
  errors,
  hashes,
  job,
  network,
  programs,
  setup,
  system,
  tools,
  values,
  warm_up,
  wheels,
};
