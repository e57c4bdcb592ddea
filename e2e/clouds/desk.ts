// The built product in front of a fake, with nothing of this machine's own accounts in reach.
import { readFileSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Desk } from '../support/cli.ts';
import { namesIn } from '../support/running-cli.ts';
import type { Call, FakeCloud } from './fakes.ts';

export const THEIR_VARIABLES =
  /^(?:AWS_|DIGITALOCEAN_|VULTR_|IONOS_|GOOGLE_|GCLOUD_|CLOUDSDK_|XDG_CONFIG_HOME$|(?:HTTPS?|NO)_PROXY$)/i;

/** Without a fake, the desk has no account at all. It has no keychain either way. */
export function pointAt(desk: Desk, fake?: Pick<FakeCloud, 'env'>) {
  for (const name of Object.keys(process.env)) if (THEIR_VARIABLES.test(name)) desk.env[name] = '';
  const own = {
    HOME: desk.folder,
    USERPROFILE: desk.folder,
    APPDATA: desk.folder,
    XDG_CONFIG_HOME: desk.folder,
  };
  Object.assign(
    desk.env,
    own,
    { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(desk.folder, 'no-bus')}` },
    fake?.env,
  );
}

export function ours(fake: FakeCloud) {
  return fake.resources().filter(({ isForeign }) => !isForeign);
}

/** The call that makes the server itself, and not its groundwork. */
export function makesInstance({ action }: Call) {
  return /^(?:RunInstances|POST .*\/(?:droplets|instances|servers))$/.test(action);
}

export function ledgerOf(desk: Desk) {
  return namesIn(desk, 'ledger')
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(desk.dataFolder, 'ledger', name), 'utf8')));
}

/** As if the restart came a minute after the crash, so that a test need not wait for the locks to go stale. */
export function ageLocks(desk: Desk) {
  const past = new Date(Date.now() - 60_000);
  for (const name of namesIn(desk, 'runs').filter((file) => file.endsWith('.lock')))
    utimesSync(join(desk.dataFolder, 'runs', name), past, past);
}

/** All that is in the desk's files, with the recordings' base64 decoded beside it. */
export function everythingStored(desk: Desk) {
  const texts = readdirSync(desk.folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  return withDecoded(texts.join('\n'));
}

export function withDecoded(text: string) {
  const decoded = text
    .match(/[A-Za-z\d+/]{24,}/g)
    ?.map((run) => Buffer.from(run, 'base64').toString('latin1'));
  return [text, ...(decoded ?? [])].join('\n');
}
