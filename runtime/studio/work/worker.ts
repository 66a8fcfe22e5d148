// Runs one command at a time. It keeps nothing, so it can be ended at any moment.

import { type Command, runCommand } from '../../src/tools/command.js';
import { reasonOf } from '../../src/names.js';

onmessage = ({ data }: MessageEvent<{ module: WebAssembly.Module; command: Command }>) =>
  runCommand(data.module, data.command).then(
    (finished) =>
      postMessage({ finished }, { transfer: Object.values(finished.files).map(({ buffer }) => buffer) }),
    (error) => postMessage({ failure: reasonOf(error) }),
  );
