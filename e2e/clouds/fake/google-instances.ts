// Google's instances, their disks and the images that are made from those.
import { randomInt } from 'node:crypto';
import type { z } from 'zod';
import { LINK, MACHINE_TYPES, PROJECT, below, imageAt } from './google-catalog.ts';
import type { FakeImage } from './google-catalog.ts';
import { agentFiles, startupFiles } from './google-guest.ts';
import { fail, invalid, missing, taken } from './google-protocol.ts';
import type { instanceSchema } from './google-protocol.ts';
import type { Boot, Host } from './hosts.ts';
import { FOREIGN_ADDRESS } from './world.ts';
import type { Thing, World } from './world.ts';

export const SUBNET = 'regions/us-central1/subnetworks/own-subnet';
export const SERVICE_ACCOUNT = `worker@${PROJECT}.iam.gserviceaccount.com`;
const LARGEST_VALUE = 262_144;

type Asked = z.output<typeof instanceSchema>;

/** Ids in the tables are paths below the project. */
interface Instance {
  /** What the API calls its id. */
  number: string;
  asked: Asked;
  /** The project whose public image it goes back to. */
  publisher?: string;
  status: 'PROVISIONING' | 'STAGING' | 'RUNNING' | 'STOPPING' | 'TERMINATED';
  hasAddress: boolean;
  host?: Host;
}

interface OwnImage {
  image: FakeImage;
  owner: string;
  snapshot?: Boot['image'];
}

export function newNumber() {
  return String(randomInt(2 ** 40, 2 ** 47));
}

export function zoneOf(id: string) {
  return id.split('/').slice(0, 2).join('/');
}

export function diskOf(instanceId: string) {
  return instanceId.replace('/instances/', '/disks/');
}

export function showInstance({ id, number, asked, status, hasAddress, host }: Instance & { id: string }) {
  const [{ accessConfigs, ...nic }] = asked.networkInterfaces;
  const address = hasAddress ? (host?.address ?? FOREIGN_ADDRESS) : undefined;
  const addresses = accessConfigs
    ? {
        networkIP: host?.innerAddress,
        accessConfigs: accessConfigs.map((each) => ({ ...each, natIP: address })),
      }
    : { networkIP: address };
  const disks = [{ boot: true, autoDelete: asked.disks[0].autoDelete, source: `${LINK}/${diskOf(id)}` }];
  return {
    ...asked,
    id: number,
    status,
    zone: `${LINK}/${zoneOf(id)}`,
    disks,
    networkInterfaces: [{ ...nic, ...addresses }],
  };
}

/** What cloud-init, or Google's own agent in an image without it, makes of the metadata. */
function bootOf({ metadata }: Asked, publisher: string) {
  const values = Object.fromEntries(metadata.items.map(({ key, value }) => [key, value]));
  const entries = values['enable-oslogin'] === 'TRUE' ? [] : (values['ssh-keys']?.split('\n') ?? []);
  const hasCloudInit = publisher !== 'debian-cloud';
  const user = publisher === 'ubuntu-os-cloud' ? 'ubuntu' : (entries[0]?.split(':')[0] ?? 'nobody');
  return {
    userData: Buffer.from(
      values['user-data'] ?? '',
      values['user-data-encoding'] === 'base64' ? 'base64' : 'utf8',
    ),
    user,
    publicKeys: entries.flatMap((entry) =>
      entry.startsWith(`${user}:`) ? entry.slice(user.length + 1) : [],
    ),
    files: [...startupFiles(values['startup-script']), ...(hasCloudInit ? [] : agentFiles(entries))],
  };
}

export function machines(world: World, admits: (asked: Asked, port: number, source: string) => boolean) {
  const instances = world.table<Instance>('instance', missing);
  const disks = world.table<{ labels: Record<string, string>; sizeGb: string }>('volume', missing);
  const images = world.table<OwnImage>('image', missing);

  function findImage(path: string): OwnImage {
    return (
      images.all().find(({ id }) => id === below(path)) ??
      imageAt(path.replace(/^global/, `projects/${PROJECT}/global`)) ??
      missing(path)
    );
  }

  function create(zone: string, asked: Asked, isMember = false) {
    const id = `zones/${zone}/instances/${asked.name}`;
    const { initializeParams: disk } = asked.disks[0];
    const [nic] = asked.networkInterfaces;
    if (instances.has(id)) taken(id);
    if (!MACHINE_TYPES.some(({ name }) => below(asked.machineType) === `zones/${zone}/machineTypes/${name}`))
      invalid(`Invalid value for field 'resource.machineType': '${asked.machineType}'.`);
    const { owner, snapshot } = findImage(disk.sourceImage);
    if (nic.subnetwork && below(nic.subnetwork) !== SUBNET) missing(nic.subnetwork);
    if (asked.serviceAccounts?.some(({ email }) => email !== SERVICE_ACCOUNT))
      invalid('The service account was not found.');
    if (asked.metadata.items.some(({ value }) => Buffer.byteLength(value) > LARGEST_VALUE))
      fail(413, 'fieldSizeTooLarge', 'A value of the metadata is too large.');
    asked.metadata.items = asked.metadata.items.filter(
      ({ key, value }) => !/^(?:user-data|startup-script)$/.test(key) || world.stored(value),
    );
    const host = world.hosts.start({
      ...bootOf(asked, owner),
      image: snapshot,
      isMember,
      admits: (port, source) => admits(asked, port, source),
    });
    disks.add(diskOf(id), { labels: disk.labels, sizeGb: disk.diskSizeGb });
    return instances.add(id, {
      number: newNumber(),
      asked,
      publisher: owner,
      status: 'PROVISIONING',
      hasAddress: false,
      host,
    });
  }

  function stage(instance: Instance) {
    if (instance.status === 'PROVISIONING') instance.status = 'STAGING';
    world.afterAddressPolls(() => {
      if (instance.status === 'STAGING') Object.assign(instance, { status: 'RUNNING', hasAddress: true });
    });
  }

  /** Gives the function that ends the deletion. */
  function beginDelete(instance: Instance & Thing) {
    instance.status = 'STOPPING';
    instance.host?.stop();
    return () => {
      // A group may have made another of that name meanwhile.
      if (!instances.all().includes(instance)) return;
      instances.delete(instance.id);
      if (instance.asked.disks[0].autoDelete) disks.delete(diskOf(instance.id));
    };
  }

  return { instances, disks, images, findImage, create, stage, beginDelete };
}
