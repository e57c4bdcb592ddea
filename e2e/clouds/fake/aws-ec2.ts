// The actions of EC2 that make, list and remove things.
import { ACCOUNT, TYPES, defaultSubnets, imageOf, paged } from './aws-catalog.ts';
import { fail, passes, tagFacts, tagsFor } from './aws-protocol.ts';
import type { Form, Tag } from './aws-protocol.ts';
import type { Host } from './hosts.ts';
import {
  FOREIGN_ADDRESS,
  FOREIGN_KEY,
  FOREIGN_NAMES,
  PUBLIC_KEY,
  decodeBase64,
  hex,
  inPorts,
  inRange,
} from './world.ts';
import type { Table, Thing, World } from './world.ts';

export type Action = (form: Form, region: string) => object | Promise<object>;

export const HOME = 'us-east-1';
const PROFILE = 'worker';
const VPCS = { usual: 'vpc-0000000000000000a', own: 'vpc-0000000000000000b' };
const LARGEST_USER_DATA = 16_384;

export interface Tagged {
  region: string;
  tags: Tag[];
}

interface Instance extends Tagged {
  state: 'pending' | 'running' | 'shutting-down' | 'terminated';
  groups: string[];
  isPublic: boolean;
  userData?: string | undefined;
  clientToken?: string | undefined;
  host?: Host;
}

interface Group extends Tagged {
  name: string;
  vpc: string;
  rules: { ports: string; range: string }[];
}

function notFound(code: string) {
  return (id: string) => fail(`${code}.NotFound`, `The ID '${id}' does not exist`);
}

export function newId(prefix: string) {
  return `${prefix}-${hex(17)}`;
}

/** A region knows nothing of another's resources. */
function own<Row extends Tagged>(table: Table<Row>, id: string, region: string) {
  return table.get(table.get(id).region === region ? id : `${id} in ${region}`);
}

export function matching<Row extends Tagged>(rows: Row[], form: Form, region: string) {
  return rows.filter((row) => row.region === region && passes(form, tagFacts(row.tags)));
}

function showInstance({ id, state, isPublic, tags, host }: Instance & Thing) {
  const address = state === 'running' ? (host?.address ?? FOREIGN_ADDRESS) : undefined;
  const addresses = isPublic
    ? { ipAddress: address, privateIpAddress: host?.innerAddress }
    : { privateIpAddress: address };
  return { instanceId: id, instanceState: { name: state }, ...addresses, tagSet: tags };
}

export function ec2(world: World) {
  const instances = world.table<Instance>('instance', notFound('InvalidInstanceID'));
  const volumes = world.table<Tagged & { size: number; instance: string; goesWithIt: boolean }>(
    'volume',
    notFound('InvalidVolume'),
  );
  const groups = world.table<Group>('firewall', notFound('InvalidGroup'));
  const keys = world.table<Tagged & { name: string; publicKey: string }>('key', notFound('InvalidKeyPair'));
  const subnets = world.table<Tagged>('subnet', notFound('InvalidSubnetID'));
  const subnet = subnets.add(newId('subnet'), { region: HOME, tags: [] }, true).id;
  // They stay in the list, with their tags.
  const terminated: (Instance & Thing)[] = [];

  for (const name of FOREIGN_NAMES) {
    const tagged = { region: HOME, tags: [{ key: 'firstboot', value: name }] };
    const rules = [{ ports: String(world.hosts.sshPort), range: '0.0.0.0/0' }];
    const group = groups.add(newId('sg'), { ...tagged, name, vpc: VPCS.own, rules }, true).id;
    const { id } = instances.add(
      newId('i'),
      { ...tagged, state: 'running', groups: [group], isPublic: true },
      true,
    );
    volumes.add(newId('vol'), { ...tagged, size: 8, instance: id, goesWithIt: true }, true);
    keys.add(newId('key'), { ...tagged, name, publicKey: FOREIGN_KEY }, true);
  }

  function networkOf(form: Form, region: string) {
    const [nic] = form.groups('NetworkInterface');
    if (nic && (form.get('SubnetId') || form.values('SecurityGroupId').length > 0))
      fail(
        'InvalidParameterCombination',
        'Network interfaces and instance-level security groups may not be specified together',
      );
    const named = (nic ?? form).get('SubnetId');
    const chosen = defaultSubnets(region).some(({ id }) => id === named) ? undefined : named;
    const vpc = chosen && own(subnets, chosen, region) ? VPCS.own : VPCS.usual;
    const attached = (nic ?? form).values('SecurityGroupId');
    for (const id of attached)
      if (own(groups, id, region).vpc !== vpc)
        fail('InvalidParameter', `Security group ${id} and the subnet belong to different networks.`);
    // Only a default subnet hands out public addresses by itself.
    return {
      groups: attached,
      isPublic: (nic?.get('AssociatePublicIpAddress') ?? String(!chosen)) === 'true',
    };
  }

  function run(form: Form, region: string, isMember = false) {
    const image = imageOf(form.need('ImageId'));
    const type = TYPES.find(({ name }) => name === form.get('InstanceType'));
    if (type?.architecture !== image.architecture)
      fail('InvalidParameterValue', 'The instance type does not suit the image.');
    const profile =
      form.get('IamInstanceProfile.Name') ?? form.get('IamInstanceProfile.Arn')?.split('/').at(-1);
    if (profile && profile !== PROFILE)
      fail('InvalidParameterValue', `Invalid IAM Instance Profile name: ${profile}`);
    const keyName = form.get('KeyName');
    const key =
      keyName &&
      (keys.all().find((each) => each.name === keyName && each.region === region) ?? keys.get(keyName));
    const network = networkOf(form, region);
    const userData = world.stored(form.get('UserData'));
    const bytes = decodeBase64(userData ?? '', () =>
      fail('InvalidParameterValue', 'Invalid BASE64 encoding of user data.'),
    );
    if (bytes.length > LARGEST_USER_DATA)
      fail('InvalidParameterValue', `User data is limited to ${LARGEST_USER_DATA} bytes`);
    const mappings = new Map(
      form.groups('BlockDeviceMapping').map((mapping) => [mapping.need('DeviceName'), mapping]),
    );
    if ([...mappings.keys()].some((device) => !image.devices.includes(device)))
      fail('InvalidBlockDeviceMapping', 'Invalid device name');
    const host = world.hosts.start({
      userData: bytes,
      user: image.user,
      publicKeys: key ? [key.publicKey] : [],
      isMember,
      admits: (port, source) =>
        network.groups.some((id) =>
          groups.get(id).rules.some(({ ports, range }) => inPorts(port, ports) && inRange(source, range)),
        ),
    });
    const facts = {
      region,
      tags: tagsFor(form, 'instance'),
      userData,
      clientToken: form.get('ClientToken'),
      host,
    };
    const instance = instances.add(newId('i'), { ...facts, ...network, state: 'pending' });
    for (const [index, device] of image.devices.entries()) {
      const mapping = mappings.get(device);
      const goesWithIt = (mapping?.get('Ebs.DeleteOnTermination') ?? String(index === 0)) === 'true';
      const size = Number(mapping?.get('Ebs.VolumeSize') ?? 8);
      volumes.add(newId('vol'), {
        region,
        tags: tagsFor(form, 'volume'),
        size,
        instance: instance.id,
        goesWithIt,
      });
    }
    world.afterAddressPolls(() => {
      if (instance.state === 'pending') instance.state = 'running';
    });
    return instance;
  }

  function terminate(instance: Instance & Thing) {
    if (instance.state === 'shutting-down') return;
    instance.state = 'shutting-down';
    instance.host?.stop();
    world.after(1, () => {
      instances.delete(instance.id);
      terminated.push({ ...instance, state: 'terminated' });
      for (const volume of volumes.all())
        if (volume.instance === instance.id && volume.goesWithIt) volumes.delete(volume.id);
    });
  }

  const actions: Record<string, Action> = {
    DescribeSubnets: (form, region) => {
      const named = form.values('SubnetId').map((id) => own(subnets, id, region).id);
      const all = [
        ...defaultSubnets(region).map(({ id, zone }) => ({
          subnetId: id,
          availabilityZone: zone,
          vpcId: VPCS.usual,
        })),
        ...(region === HOME ? [{ subnetId: subnet, availabilityZone: `${HOME}a`, vpcId: VPCS.own }] : []),
      ].filter(
        ({ subnetId, vpcId }) =>
          (named.length === 0 || named.includes(subnetId)) &&
          passes(form, { 'default-for-az': String(vpcId === VPCS.usual) }),
      );
      return paged(form, 'subnetSet', all);
    },
    ImportKeyPair: (form, region) => {
      const name = form.need('KeyName');
      const malformed = () => fail('InvalidKey.Format', 'Key is not in valid OpenSSH public key format');
      const publicKey = decodeBase64(form.need('PublicKeyMaterial'), malformed).toString();
      if (!PUBLIC_KEY.test(publicKey)) malformed();
      if (keys.all().some((key) => key.name === name && key.region === region))
        fail('InvalidKeyPair.Duplicate', 'The keypair already exists');
      return {
        keyName: name,
        keyPairId: keys.add(newId('key'), { region, name, publicKey, tags: tagsFor(form, 'key-pair') }).id,
      };
    },
    CreateSecurityGroup: (form, region) => {
      const [name, vpc] = [form.need('GroupName'), form.get('VpcId') ?? VPCS.usual];
      form.need('GroupDescription');
      if (groups.all().some((group) => group.name === name && group.vpc === vpc))
        fail('InvalidGroup.Duplicate', 'The security group already exists');
      return {
        groupId: groups.add(newId('sg'), {
          region,
          name,
          vpc,
          rules: [],
          tags: tagsFor(form, 'security-group'),
        }).id,
      };
    },
    AuthorizeSecurityGroupIngress: (form, region) => {
      const { rules } = own(groups, form.need('GroupId'), region);
      for (const permission of form
        .groups('IpPermissions')
        .filter((each) => each.need('IpProtocol') === 'tcp')) {
        const ports = `${permission.need('FromPort')}-${permission.need('ToPort')}`;
        rules.push(...permission.groups('IpRanges').map((range) => ({ ports, range: range.need('CidrIp') })));
      }
      return { return: true };
    },
    RunInstances: (form, region) => {
      const token = form.get('ClientToken');
      const earlier = [...instances.all(), ...terminated].find(
        ({ clientToken }) => token && clientToken === token,
      );
      return {
        reservationId: newId('r'),
        ownerId: ACCOUNT,
        instancesSet: [showInstance(earlier ?? run(form, region))],
      };
    },
    DescribeInstances: (form, region) => {
      if (!form.get('NextToken')) world.look();
      const found = [...instances.all(), ...terminated].filter(
        (each) => each.region === region && passes(form, { ...tagFacts(each.tags), 'instance-id': each.id }),
      );
      return paged(
        form,
        'reservationSet',
        found.map((instance) => ({ instancesSet: [showInstance(instance)] })),
      );
    },
    DescribeVolumes: (form, region) =>
      paged(
        form,
        'volumeSet',
        matching(volumes.all(), form, region).map(({ id, size, instance, tags }) => ({
          volumeId: id,
          size,
          tagSet: tags,
          status: instances.has(instance) ? 'in-use' : 'available',
        })),
      ),
    DescribeSecurityGroups: (form, region) =>
      paged(
        form,
        'securityGroupInfo',
        matching(groups.all(), form, region).map(({ id, name, vpc, tags }) => ({
          groupId: id,
          groupName: name,
          vpcId: vpc,
          tagSet: tags,
        })),
      ),
    DescribeKeyPairs: (form, region) => ({
      keySet: matching(keys.all(), form, region).map(({ id, name, tags }) => ({
        keyPairId: id,
        keyName: name,
        tagSet: tags,
      })),
    }),
    DescribeInstanceAttribute: (form, region) => {
      const { id, userData } = own(instances, form.need('InstanceId'), region);
      return {
        instanceId: id,
        ...(form.need('Attribute') === 'userData' && { userData: { value: userData } }),
      };
    },
    GetConsoleOutput: async (form, region) => {
      const { id, host } = own(instances, form.need('InstanceId'), region);
      // Without `Latest`, it is as it was some minutes ago.
      const output = form.get('Latest') === 'true' ? await host?.readConsole() : undefined;
      return { instanceId: id, output: output && Buffer.from(output.subarray(-65_536)).toString('base64') };
    },
    TerminateInstances: (form, region) => ({
      instancesSet: form.values('InstanceId').map((id) => {
        const isOver = terminated.some((instance) => instance.id === id);
        if (!isOver) terminate(own(instances, id, region));
        return { instanceId: id, currentState: { name: isOver ? 'terminated' : 'shutting-down' } };
      }),
    }),
    DeleteVolume: (form, region) => {
      const { id, instance } = own(volumes, form.need('VolumeId'), region);
      if (instances.has(instance)) fail('VolumeInUse', `Volume ${id} is currently attached to ${instance}`);
      volumes.delete(id);
      return { return: true };
    },
    DeleteSecurityGroup: (form, region) => {
      const { id } = own(groups, form.need('GroupId'), region);
      if (instances.all().some((instance) => instance.groups.includes(id)))
        fail('DependencyViolation', `resource ${id} has a dependent object`);
      groups.delete(id);
      return { return: true };
    },
    DeleteKeyPair: (form, region) => {
      keys.delete(own(keys, form.need('KeyPairId'), region).id);
      return { return: true };
    },
  };

  return {
    actions,
    // The group is in the subnet's VPC, so a launch must name both.
    existing: { subnet, securityGroup: groups.all()[0]?.id, role: PROFILE },
    instances,
    run,
    terminate,
    tagged: (): (Tagged & Thing)[] => [...instances.all(), ...volumes.all(), ...groups.all(), ...keys.all()],
  };
}
