import ssh2 from 'ssh2';
import { FirstbootError, refused } from '../../app/errors.ts';
import { isLoopback } from '../cloud/pace.ts';
import { findProvider } from '../providers/registry.ts';
import type { SshTarget } from '../ssh/connection.ts';
import { pinnedHostKey } from '../ssh/pinned-key.ts';
import { readStoredBytes } from '../store/json-file.ts';
import { launchKeyPath } from '../store/ledger.ts';
import type { Ledger } from '../store/ledger.ts';
import { hostKeyOf } from './own-instance.ts';
import type { GroupMember } from './own-instance.ts';

/** How to log in to an instance of ours. Its host key is pinned to the instance, because addresses are reused. */
export async function launchedTarget(ledger: Ledger, member?: GroupMember): Promise<SshTarget> {
  const { entry } = ledger;
  const [host, user] = [member?.host ?? entry.host, entry.user];
  if (!host || !user) throw new FirstbootError('provider', 'no-login', 'The instance has no address yet.');
  const save = (hostKey: string): Promise<void> => {
    const { group } = ledger.entry;
    return ledger.update(
      member && group
        ? { group: { ...group, hostKeys: { ...group.hostKeys, [member.incarnation]: hostKey } } }
        : { hostKey },
    );
  };
  return {
    user,
    isOurs: true,
    route: await (await findProvider(entry.provider)).routeTo({ ...entry, host }),
    isRemote: entry.cloud !== undefined && !isLoopback(host),
    methods: [{ type: 'publickey', username: user, key: await readLaunchKey(ledger) }],
    hostKeys: pinnedHostKey(hostKeyOf(entry, member), save),
  };
}

/** With a key that is no key, the guest would be blamed for refusing the login. */
async function readLaunchKey({ home, entry }: Ledger): Promise<Buffer> {
  const path = launchKeyPath(home, entry.id);
  const key = await readStoredBytes(path);
  if (key && !(ssh2.utils.parseKey(key) instanceof Error)) return key;
  throw refused(
    'damaged-file',
    `The launch key ${path} is ${key ? 'damaged' : 'missing'}, so there is no way to log in. "firstboot destroy ${entry.id}" still works.`,
  );
}
