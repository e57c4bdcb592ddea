import { z } from 'zod';
import { placementSchema } from '../../../app/contract/clouds.ts';
import type { Placement } from '../../../app/contract/clouds.ts';
import type { LaunchOptions } from '../../../app/contract/launch.ts';
import type { SandboxForm } from '../../../app/contract/views.ts';
import { FirstbootError } from '../../../app/errors.ts';
import { TARGET_IDS } from '../../../app/lint/targets.ts';
import { toStoredBytes } from '../../../app/run/stored-files.ts';
import type { Ledger } from '../../store/ledger.ts';
import { EXAMPLE_RUN_ID } from '../provider.ts';
import type { Instance, Plan, Provider } from '../provider.ts';
import { commitImage, isBaked, requireFreeName, resolveImage } from './baked.ts';
import { ensureImage } from './build-image.ts';
import { applyFault } from './faults.ts';
import { LOOPBACK, RUN_LABEL, createArguments, createGuest, readGuestConsole, removeGuest } from './guest.ts';
import { IMAGES, findImage, imageTag } from './images.ts';
import { chosenPodman, podman, podmanHas } from './podman.ts';
import { relayRoute } from './relay.ts';

const POLL_MS = 2000;

export const SANDBOX_CAVEATS = [
  'Disks: there is nothing to partition, format, mount or swap to.',
  "Kernel: it is the host's, so modules, sysctl settings and firewall rules cannot be changed.",
  'Host name: hostname and fqdn have no effect.',
  'Nested Docker or Podman installs, but cannot start containers.',
  'Power: a guest that powers off starts again, as if it had rebooted.',
];

export const SANDBOX_FORM: SandboxForm = {
  images: IMAGES.map(({ id, label, family }) => ({ id, label, family })),
  caveats: SANDBOX_CAVEATS,
};

export const sandbox: Provider = {
  id: 'sandbox',
  isPaid: false,
  check,
  plan: (_home, options) => plan(options),
  describeCreate: async (_home, { image, offline, fault }, { wire }) => {
    const guest = {
      name: containerName(EXAMPLE_RUN_ID),
      runId: EXAMPLE_RUN_ID,
      image: await resolveImage(image),
      offline,
    };
    const body = { arguments: createArguments(guest), userData: toStoredBytes(applyFault(wire, fault)) };
    return { request: { method: 'EXEC', url: 'podman', body }, warnings: [] };
  },
  open: async (ledger) => open(ledger),
  // The host is a published address, or the container's name if the guest is offline.
  routeTo: async ({ host }) => {
    const port = /:(\d+)$/.exec(host)?.[1];
    return port ? { kind: 'tcp', host: LOOPBACK, port: Number(port) } : relayRoute(host);
  },
};

/** Null if there is no such container. */
export async function containerState(runId: string): Promise<string | null> {
  const output = await podman(['ps', '--all', `--filter=label=${RUN_LABEL}=${runId}`, '--format=json']);
  return z.array(z.object({ State: z.string() })).parse(JSON.parse(output))[0]?.State ?? null;
}

function containerName(runId: string): string {
  return `firstboot-${runId}`;
}

function check(options: LaunchOptions): void {
  if (!isBaked(options.image)) findImage(options.image);
  const untouched = placementSchema.parse({ image: options.image, user: options.user });
  const chosen = (Object.keys(placementSchema.shape) as (keyof Placement)[]).filter(
    (name) => JSON.stringify(options[name]) !== JSON.stringify(untouched[name]),
  );
  if (chosen.length === 0) return;
  const message = `The sandbox has no use for what was chosen as ${chosen.join(', ')}. Name a cloud with --provider.`;
  throw new FirstbootError('usage', 'unsupported-choice', message);
}

async function plan({ image: imageId, user, offline, fault }: LaunchOptions): Promise<Plan> {
  const image = await resolveImage(imageId);
  // Podman answers while lint is at work. If it cannot, `ensureImage` says why.
  const isBuilt = podmanHas('image', imageTag(image)).catch(() => false);
  return {
    image: { id: image.id, family: TARGET_IDS.find((id) => id === image.family), hasCloudInit: true },
    warnings: [],
    terms: null,
    prepare: async (onProgress, signal) => {
      if (!(await isBuilt)) await ensureImage(image, onProgress, signal);
    },
    prepareBake: async (name) => {
      await requireFreeName(name);
      return async ({ entry }, onProgress) => {
        onProgress('Making an image of the container.');
        return { image: await commitImage(containerName(entry.id), image, name), template: null };
      };
    },
    intent: () => ({ scope: chosenPodman(), user: user ?? image.user }),
    create: async ({ ledger, encoded, publicKey }) => {
      const runId = ledger.entry.id;
      const name = containerName(runId);
      await createGuest({
        name,
        runId,
        image,
        userData: applyFault(encoded.wire, fault),
        publicKey,
        offline,
      });
      await ledger.update({ host: offline ? name : await podman(['port', name, '22']) });
    },
  };
}

function open(ledger: Ledger): Instance {
  const { id, scope } = ledger.entry;
  // Looking in the wrong place also finds nothing, and the instance would be forgotten while it runs.
  const requireHere = async (): Promise<void> => {
    if (scope === undefined || scope === chosenPodman() || (await containerState(id))) return;
    throw new FirstbootError(
      'provider',
      'launched-elsewhere',
      `${id} was launched on ${scope ?? 'the default sandbox'}, and is not here. Destroy it there, or delete its file in ${ledger.home.ledger} if that place is gone.`,
    );
  };
  return {
    pollMs: POLL_MS,
    inspect: async () => {
      const state = await containerState(id);
      return state === null ? null : { state, host: ledger.entry.host };
    },
    wasCreated: () => requireHere().then(() => ledger.entry.host !== null),
    readConsole: () => readGuestConsole(containerName(id)),
    destroy: async () => {
      await requireHere();
      await removeGuest(containerName(id));
      return [];
    },
  };
}
