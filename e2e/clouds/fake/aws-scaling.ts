// EC2 Auto Scaling: groups that make, replace and remove their members as time passes.
import { randomUUID } from 'node:crypto';
import { defaultSubnets, isOffered } from './aws-catalog.ts';
import { HOME } from './aws-ec2.ts';
import type { Action, Tagged, ec2 } from './aws-ec2.ts';
import { Form, queryError, tagFacts } from './aws-protocol.ts';
import { launchTemplates, numberOf } from './aws-templates.ts';
import type { Template } from './aws-templates.ts';
import type { Guest } from './hosts.ts';
import { CREATED_AT, FOREIGN_GROUP, Refusal, pageAt } from './world.ts';
import type { Thing, World } from './world.ts';

interface Source {
  template: Template;
  version: string;
}

interface Group extends Tagged {
  source: Source;
  min: number;
  max: number;
  desired: number;
  subnets: string[];
  members: (Source & { id: string; zone: string })[];
  /** Newest first. Null stands for a success. */
  outcomes: (string | null)[];
  isDeleting: boolean;
}

function refuse(message: string, code = 'ValidationError'): never {
  throw new Refusal(queryError(code, message));
}

function showSource({ template, version }: Source) {
  return { LaunchTemplateId: template.id, LaunchTemplateName: template.name, Version: version };
}

function sizesOf(form: Form, old: Pick<Group, 'min' | 'max' | 'desired'>) {
  const min = Number(form.get('MinSize') ?? old.min);
  const max = Number(form.get('MaxSize') ?? old.max);
  const desired = Number(form.get('DesiredCapacity') ?? old.desired);
  if (!(min >= 0 && min <= desired && desired <= max))
    refuse(`Desired capacity:${desired} must be between the specified min size:${min} and max size:${max}`);
  return { min, max, desired };
}

export function autoScaling(world: World, compute: ReturnType<typeof ec2>) {
  const { instances, existing } = compute;
  const { actions: templateActions, templates, foreign, find } = launchTemplates(world);
  const groups = world.table<Group>('group', (name) => refuse(`AutoScalingGroup name not found - ${name}`));
  const empty = () => ({ members: [], outcomes: [], isDeleting: false });
  groups.add(
    FOREIGN_GROUP,
    {
      ...empty(),
      region: HOME,
      tags: foreign.tags,
      source: { template: foreign, version: '$Latest' },
      min: 0,
      max: 2,
      desired: 0,
      subnets: [existing.subnet],
    },
    true,
  );

  const zoneOf = (subnet: string, region: string) =>
    subnet === existing.subnet ? `${HOME}a` : defaultSubnets(region).find(({ id }) => id === subnet)?.zone;
  const stateOf = (id: string) => (instances.has(id) ? instances.get(id).state : 'terminated');

  function named(form: Form, region: string) {
    const name = form.need('AutoScalingGroupName');
    return groups.get(groups.get(name).region === region ? name : `${name} in ${region}`);
  }

  function sourceOf(form: Form, region: string): Source {
    const given = new Form(form.below('LaunchTemplate'));
    const [template, version = '$Default'] = [find(given, region), given.get('Version')];
    if (!template?.versions[numberOf(template, version) - 1])
      refuse('The specified launch template does not exist.');
    return { template, version };
  }

  /** Gives the reason if it fails. */
  function launch(group: Group & Thing): string | null {
    const {
      id: name,
      region,
      source: { template, version },
      subnets,
      members,
    } = group;
    const number = numberOf(template, version);
    const fields = template.versions[number - 1] ?? {};
    const subnet = subnets[members.length % subnets.length] ?? '';
    const zone = zoneOf(subnet, region) ?? '';
    const { membersFail } = world.quirks();
    if (membersFail) return membersFail;
    if (!templates.has(template.id)) return 'The specified launch template does not exist.';
    if (!isOffered(fields['InstanceType'], zone)) return `The instance type is not supported in ${zone}.`;
    const subnetField =
      'NetworkInterface.1.DeviceIndex' in fields ? 'NetworkInterface.1.SubnetId' : 'SubnetId';
    try {
      const instance = compute.run(new Form({ ...fields, [subnetField]: subnet }), region, true);
      instance.tags.push(
        { key: 'aws:autoscaling:groupName', value: name },
        { key: 'aws:ec2launchtemplate:version', value: String(number) },
      );
      members.push({ id: instance.id, zone, template, version: String(number) });
      for (const thing of compute.tagged())
        if (thing === instance || Reflect.get(thing, 'instance') === instance.id)
          thing.isForeign = group.isForeign;
      return null;
    } catch (error) {
      if (error instanceof Refusal) return 'EC2 refused what the launch template asks for.';
      throw error;
    }
  }

  function settle(group: Group & Thing) {
    group.members = group.members.filter(({ id }) => instances.has(id));
    const staying = group.members.filter(({ id }) => stateOf(id) !== 'shutting-down');
    for (const { id } of staying.slice(group.desired)) compute.terminate(instances.get(id));
    for (let count = staying.length; count < group.desired; count += 1) group.outcomes.unshift(launch(group));
    group.outcomes.splice(100);
    if (group.isDeleting && group.members.length === 0) groups.delete(group.id);
  }
  world.regularly(() => groups.all().forEach(settle));

  function show(group: Group & Thing, hasInstances: boolean) {
    const states = {
      pending: 'Pending',
      running: 'InService',
      'shutting-down': 'Terminating',
      terminated: 'Terminated',
    };
    const Instances = group.members.map((member) => ({
      InstanceId: member.id,
      AvailabilityZone: member.zone,
      LifecycleState: states[stateOf(member.id)],
      HealthStatus: 'Healthy',
      ProtectedFromScaleIn: false,
      LaunchTemplate: showSource(member),
    }));
    return {
      AutoScalingGroupName: group.id,
      LaunchTemplate: showSource(group.source),
      MinSize: group.min,
      MaxSize: group.max,
      DesiredCapacity: group.desired,
      DefaultCooldown: 300,
      AvailabilityZones: group.subnets.map((subnet) => zoneOf(subnet, group.region)),
      HealthCheckType: 'EC2',
      CreatedTime: CREATED_AT,
      Status: group.isDeleting ? 'Delete in progress' : undefined,
      Instances: hasInstances ? Instances : undefined,
      Tags: group.tags.map(({ key, value }) => ({ Key: key, Value: value })),
    };
  }

  const actions: Record<string, Action> = {
    CreateAutoScalingGroup: (form, region) => {
      const name = form.need('AutoScalingGroupName');
      if (groups.has(name)) refuse('AutoScalingGroup by this name already exists', 'AlreadyExists');
      const subnets = form.need('VPCZoneIdentifier').split(',');
      if (subnets.some((subnet) => !zoneOf(subnet, region))) refuse('A subnet ID is invalid.');
      const tags = form
        .groups('Tags.member')
        .map((tag) => ({ key: tag.need('Key'), value: tag.get('Value') ?? '' }));
      const sizes = sizesOf(form, { min: NaN, max: NaN, desired: Number(form.get('MinSize')) });
      groups.add(name, { ...empty(), ...sizes, region, tags, subnets, source: sourceOf(form, region) });
      return {};
    },
    UpdateAutoScalingGroup: (form, region) => {
      const group = named(form, region);
      if (group.isDeleting) refuse(`AutoScalingGroup ${group.id} is pending delete.`);
      const isRepointed = Object.keys(form.below('LaunchTemplate')).length > 0;
      Object.assign(group, sizesOf(form, group), isRepointed && { source: sourceOf(form, region) });
      return {};
    },
    DeleteAutoScalingGroup: (form, region) => {
      const group = named(form, region);
      if (group.members.length > 0 && form.get('ForceDelete') !== 'true')
        refuse(
          'You cannot delete an AutoScalingGroup while there are instances still in the group.',
          'ResourceInUse',
        );
      Object.assign(group, { isDeleting: true, min: 0, max: 0, desired: 0 });
      return {};
    },
    DescribeAutoScalingGroups: (form, region) => {
      const names = form.values('AutoScalingGroupNames.member');
      // A search by tag goes with one for instances, which is the look.
      if (names.length > 0) world.look();
      const passes = ({ tags }: Group) =>
        form
          .groups('Filters.member')
          .every((filter) =>
            filter
              .values('Values.member')
              .some((wanted) => [tagFacts(tags)[filter.need('Name')]].flat().includes(wanted)),
          );
      const found = groups
        .all()
        .filter(
          (group) =>
            group.region === region && (names.length === 0 || names.includes(group.id)) && passes(group),
        );
      const { items, next } = pageAt(found, form.get('NextToken'), () =>
        refuse('The token is not valid.', 'InvalidNextToken'),
      );
      return {
        AutoScalingGroups: items.map((group) => show(group, form.get('IncludeInstances') !== 'false')),
        NextToken: next,
      };
    },
    DescribeScalingActivities: (form, region) => {
      const { id, outcomes } = named(form, region);
      const Activities = outcomes.slice(0, Number(form.get('MaxRecords') ?? 100)).map((failure) => ({
        ActivityId: randomUUID(),
        AutoScalingGroupName: id,
        Cause: 'The desired and the actual capacity differed.',
        StartTime: CREATED_AT,
        StatusCode: failure ? 'Failed' : 'Successful',
        StatusMessage: failure ?? undefined,
      }));
      return { Activities };
    },
  };

  return {
    actions,
    templateActions,
    replaceMember: ({ container }: Guest) => {
      const instance = instances.all().find(({ host }) => host?.container === container);
      const group = groups.all().find(({ members }) => members.some(({ id }) => id === instance?.id));
      if (!instance || !group) throw new Error(`${container} is in no group.`);
      compute.terminate(instance);
      settle(group);
    },
    adoptGroup: (name: string) => {
      if (!groups.has(name)) throw new Error(`There is no group ${name}.`);
      for (const thing of [...groups.all(), ...templates.all(), ...compute.tagged()]) {
        const kept = thing.tags.filter(({ key, value }) => key !== 'firstboot' || value !== name);
        if (kept.length < thing.tags.length) Object.assign(thing, { tags: kept, isForeign: true });
      }
      // Tags are numbered, so the mark gives way to another tag rather than leave a gap.
      for (const fields of templates.all().flatMap(({ versions }) => versions))
        for (const [field, value] of Object.entries(fields))
          if (value === name && /\.Tag\.\d+\.Value$/.test(field))
            Object.assign(fields, { [field]: 'web', [field.replace(/Value$/, 'Key')]: 'team' });
    },
  };
}
