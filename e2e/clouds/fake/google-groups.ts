// Instance templates, and zonal managed groups that make, recreate and remove their members as time passes.
import type { z } from 'zod';
import { LINK, below } from './google-catalog.ts';
import { diskOf, zoneOf } from './google-instances.ts';
import type { machines } from './google-instances.ts';
import {
  fail,
  groupSchema,
  inUse,
  invalid,
  missing,
  page,
  taken,
  templateSchema,
} from './google-protocol.ts';
import type { Guest } from './hosts.ts';
import { FOREIGN_GROUP, FOREIGN_USER_DATA, Refusal, checked, hex, router } from './world.ts';
import type { Call, Thing, World } from './world.ts';

/** A place in a group. It keeps its name while its instance comes and goes. */
interface Slot {
  name: string;
  template: string;
  isLeaving: boolean;
  failure?: string | undefined;
}

interface Group {
  asked: z.output<typeof groupSchema>;
  slots: Slot[];
  isDeleting: boolean;
  isNew?: boolean;
}

const GROUP = '/zones/:zone/instanceGroupManagers/:name';

function show({ id, asked }: Group & Thing) {
  const instanceTemplate = `${LINK}/${below(asked.instanceTemplate)}`;
  return {
    ...asked,
    zone: `${LINK}/${zoneOf(id)}`,
    instanceTemplate,
    versions: [{ instanceTemplate, targetSize: { calculated: asked.targetSize } }],
  };
}

export function managedGroups(
  world: World,
  compute: ReturnType<typeof machines>,
  operate: (path: string, finish: () => void) => Response,
) {
  const { instances, disks } = compute;
  const templates = world.table<{ asked: z.output<typeof templateSchema> }>('template', missing);
  const groups = world.table<Group>('group', missing);

  const named = { name: FOREIGN_GROUP, description: FOREIGN_GROUP };
  const properties = {
    machineType: 'e2-micro',
    canIpForward: true,
    metadata: { items: [{ key: 'user-data', value: FOREIGN_USER_DATA }] },
    disks: [{ boot: true, autoDelete: true, initializeParams: { sourceImage: 'global/images/golden' } }],
    networkInterfaces: [{ network: 'global/networks/default' }],
  };
  const theirs = templates.add(
    `global/instanceTemplates/${FOREIGN_GROUP}`,
    { asked: templateSchema.parse({ ...named, properties }) },
    true,
  );
  groups.add(
    `zones/us-central1-a/instanceGroupManagers/${FOREIGN_GROUP}`,
    {
      asked: {
        ...named,
        baseInstanceName: 'web',
        instanceLifecyclePolicy: { forceUpdateOnRepair: 'YES' },
        instanceTemplate: theirs.id,
        targetSize: 0,
      },
      slots: [],
      isDeleting: false,
    },
    true,
  );

  const pathIn = (group: Thing, { name }: Slot) => `${zoneOf(group.id)}/instances/${name}`;
  const instanceIn = (group: Thing, slot: Slot) =>
    instances.has(pathIn(group, slot)) ? instances.get(pathIn(group, slot)) : undefined;

  function fill(group: Group & Thing, slot: Slot) {
    slot.template = below(group.asked.instanceTemplate);
    slot.failure = world.quirks().membersFail;
    if (slot.failure) return;
    const copy = structuredClone(templates.get(slot.template).asked.properties);
    const machineType = `${zoneOf(group.id)}/machineTypes/${copy.machineType}`;
    try {
      const instance = compute.create(
        group.id.split('/')[1] ?? '',
        { ...copy, name: slot.name, machineType },
        true,
      );
      for (const thing of [instance, disks.get(diskOf(instance.id))]) thing.isForeign = group.isForeign;
      compute.stage(instance);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      slot.failure = `Instance '${slot.name}' creation failed: the template asks for something that does not exist.`;
    }
  }

  function settle(group: Group & Thing) {
    if (group.isNew) return;
    const { targetSize, baseInstanceName } = group.asked;
    const staying = group.slots.filter(({ isLeaving }) => !isLeaving);
    for (const slot of staying.slice(targetSize)) {
      slot.isLeaving = true;
      const instance = instanceIn(group, slot);
      if (instance) world.after(1, compute.beginDelete(instance));
    }
    group.slots = group.slots.filter((slot) => !slot.isLeaving || instanceIn(group, slot));
    for (let count = staying.length; count < targetSize;) {
      const name = `${baseInstanceName}-${hex(4)}`;
      if (group.slots.some((slot) => slot.name === name)) continue;
      group.slots.push({ name, template: '', isLeaving: false });
      count += 1;
    }
    for (const slot of group.slots) if (!instanceIn(group, slot)) fill(group, slot);
    if (group.isDeleting && group.slots.length === 0) groups.delete(group.id);
  }
  world.regularly(() => groups.all().forEach(settle));

  function showSlot(group: Thing, slot: Slot) {
    const instance = instanceIn(group, slot);
    const isUp = instance?.status === 'RUNNING';
    return {
      name: slot.name,
      instance: `${LINK}/${pathIn(group, slot)}`,
      id: instance?.number,
      instanceStatus: instance?.status,
      currentAction: slot.isLeaving
        ? 'DELETING'
        : isUp
          ? 'NONE'
          : instance?.status === 'STOPPING'
            ? 'RECREATING'
            : 'CREATING',
      version: { instanceTemplate: `${LINK}/${slot.template}` },
      lastAttempt: slot.failure && {
        errors: { errors: [{ code: 'CONDITION_NOT_MET', message: slot.failure }] },
      },
    };
  }

  const groupAt = ({ path }: Call) => groups.get(below(path).split('/').slice(0, 4).join('/'));
  function changeable(call: Call) {
    const group = groupAt(call);
    return group.isDeleting
      ? fail(400, 'resourceNotReady', `The resource '${group.id}' is not ready`)
      : group;
  }

  const routes = router(missing);
  routes.get('/global/instanceTemplates', (c) =>
    c.json(
      page(
        c.env,
        templates.all().map(({ asked }) => asked),
      ),
    ),
  );
  routes.get('/global/instanceTemplates/:name', (c) => {
    const { asked } = templates.get(below(c.env.path));
    const metadata = { ...asked.properties.metadata, kind: 'compute#metadata', fingerprint: btoa(hex(8)) };
    return c.json({ ...asked, properties: { ...asked.properties, metadata } });
  });
  routes.post('/global/instanceTemplates', ({ env }) => {
    const asked = checked(templateSchema, env.body, invalid);
    const id = `global/instanceTemplates/${asked.name}`;
    if (templates.has(id)) taken(id);
    compute.findImage(asked.properties.disks[0].initializeParams.sourceImage);
    templates.add(id, { asked });
    return operate(env.path, () => {});
  });
  routes.delete('/global/instanceTemplates/:name', ({ env }) => {
    const { id } = templates.get(below(env.path));
    const user = groups.all().find(({ asked }) => below(asked.instanceTemplate) === id);
    if (user) inUse(id, user.id);
    return operate(env.path, () => templates.delete(id));
  });
  routes.get('/regions/:region/instanceGroupManagers', (c) => c.json({}));
  routes.post('/zones/:zone/instanceGroupManagers', ({ env }) => {
    const asked = checked(groupSchema, env.body, invalid);
    const id = `${below(env.path)}/${asked.name}`;
    if (groups.has(id)) taken(id);
    templates.get(below(asked.instanceTemplate));
    const group = groups.add(id, { asked, slots: [], isDeleting: false, isNew: true });
    // The operation is done before there is any member.
    return operate(env.path, () => world.after(0, () => (group.isNew = false)));
  });
  routes.get(GROUP, (c) => {
    world.look();
    return c.json(show(groupAt(c.env)));
  });
  routes.post(`${GROUP}/listManagedInstances`, (c) => {
    const group = groupAt(c.env);
    const all = group.slots.map((slot) => showSlot(group, slot));
    const { items, nextPageToken } = group.asked.listManagedInstancesResults
      ? page(c.env, all)
      : { items: all, nextPageToken: undefined };
    return c.json({ managedInstances: items, nextPageToken });
  });
  routes.post(`${GROUP}/resize`, ({ env }) => {
    changeable(env).asked.targetSize = checked(
      groupSchema.shape.targetSize,
      Number(env.query['size']),
      invalid,
    );
    return operate(env.path, () => {});
  });
  routes.post(`${GROUP}/setInstanceTemplate`, ({ env }) => {
    const { instanceTemplate } = checked(groupSchema.pick({ instanceTemplate: true }), env.body, invalid);
    changeable(env).asked.instanceTemplate = templates.get(below(instanceTemplate)).id;
    return operate(env.path, () => {});
  });
  routes.delete(GROUP, ({ env }) => {
    const group = changeable(env);
    Object.assign(group, { isDeleting: true, asked: { ...group.asked, targetSize: 0 } });
    return operate(env.path, () => {});
  });

  return {
    routes,
    list: () => groups.all().map(show),
    replaceMember: ({ container }: Guest) => {
      for (const group of groups.all()) {
        const slot = group.slots.find((each) => instanceIn(group, each)?.host?.container === container);
        if (!slot) continue;
        compute.beginDelete(instances.get(pathIn(group, slot)))();
        return fill(group, slot);
      }
      throw new Error(`${container} is in no group.`);
    },
    /** The network tag stays, because the firewall rules aim at it. */
    adopt: (name: string) => {
      if (!groups.all().some(({ asked }) => asked.name === name))
        throw new Error(`There is no group ${name}.`);
      for (const thing of [...groups.all(), ...templates.all()].filter(
        ({ asked }) => asked.description === name,
      )) {
        delete thing.asked.description;
        thing.isForeign = true;
      }
      const labelled = [
        ...disks.all().map((disk) => ({ thing: disk, labels: disk.labels })),
        ...instances.all().map((instance) => ({ thing: instance, labels: instance.asked.labels })),
        ...templates.all().flatMap((template) => {
          const {
            labels,
            disks: [disk],
          } = template.asked.properties;
          return [labels, disk.initializeParams.labels].map((each) => ({ thing: template, labels: each }));
        }),
      ];
      for (const { thing, labels } of labelled.filter((each) => each.labels['firstboot'] === name)) {
        delete labels['firstboot'];
        thing.isForeign = true;
      }
    },
  };
}
