// Loaded with --import. In the KILL_COUNTth write to a path that matches KILL_PATH, half of the bytes reach the
// disk and the process gets SIGKILL. A signal from outside would hardly ever land there.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { buffer } from 'node:stream/consumers';

const pattern = new RegExp(process.env.KILL_PATH ?? '$^');
let left = Number(process.env.KILL_COUNT ?? 1);
const { appendFileSync } = fs;

function lethal(write) {
  return (path, data, options) => {
    if (!pattern.test(String(path)) || --left !== 0) return write(path, data, options);
    const dieHalfway = (bytes) => {
      appendFileSync(path, bytes.subarray(0, bytes.length / 2), options);
      process.kill(process.pid, 'SIGKILL');
    };
    return data[Symbol.asyncIterator] ? buffer(data).then(dieHalfway) : dieHalfway(Buffer.from(data));
  };
}

fs.appendFileSync = lethal(appendFileSync);
fs.promises.writeFile = lethal(fs.promises.writeFile);
syncBuiltinESMExports();
