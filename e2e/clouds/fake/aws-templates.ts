// EC2's launch templates. A version keeps the fields that it was sent, which are named as those of RunInstances.
import { IMAGES, paged } from './aws-catalog.ts';
import { HOME, matching, newId } from './aws-ec2.ts';
import type { Action, Tagged } from './aws-ec2.ts';
import { Entries, Form, fail, tagsFor } from './aws-protocol.ts';
import { FOREIGN_GROUP, FOREIGN_USER_DATA, decodeBase64 } from './world.ts';
import type { Thing, World } from './world.ts';

type Fields = Record<string, string>;
export type Template = Tagged & Thing & { name: string; versions: Fields[] };

function showData(fields: Fields) {
  const form = new Form(fields);
  const profile = { name: form.get('IamInstanceProfile.Name'), arn: form.get('IamInstanceProfile.Arn') };
  return {
    imageId: form.get('ImageId'),
    instanceType: form.get('InstanceType'),
    keyName: form.get('KeyName'),
    userData: form.get('UserData'),
    iamInstanceProfile: (profile.name ?? profile.arn) ? profile : undefined,
    metadataOptions: form.get('MetadataOptions.HttpTokens') && {
      httpTokens: form.get('MetadataOptions.HttpTokens'),
    },
    securityGroupIdSet: form.values('SecurityGroupId'),
    networkInterfaceSet: form.groups('NetworkInterface').map((nic) => ({
      deviceIndex: nic.get('DeviceIndex'),
      subnetId: nic.get('SubnetId'),
      associatePublicIpAddress: nic.get('AssociatePublicIpAddress'),
      deleteOnTermination: nic.get('DeleteOnTermination'),
      groupSet: new Entries('groupId', nic.values('SecurityGroupId')),
    })),
    blockDeviceMappingSet: form.groups('BlockDeviceMapping').map((disk) => ({
      deviceName: disk.get('DeviceName'),
      ebs: {
        deleteOnTermination: disk.get('Ebs.DeleteOnTermination'),
        volumeSize: disk.get('Ebs.VolumeSize'),
      },
    })),
    tagSpecificationSet: form.groups('TagSpecification').map((each) => ({
      resourceType: each.need('ResourceType'),
      tagSet: tagsFor(form, each.need('ResourceType')),
    })),
  };
}

function show({ id, name, versions, tags }: Template) {
  return {
    launchTemplateId: id,
    launchTemplateName: name,
    defaultVersionNumber: 1,
    latestVersionNumber: versions.length,
    tagSet: tags,
  };
}

function showVersion({ id, name, versions }: Template, number: number) {
  const fields =
    versions[number - 1] ??
    fail('InvalidLaunchTemplateId.VersionNotFound', `Could not find launch template version ${number}`);
  return {
    launchTemplateId: id,
    launchTemplateName: name,
    versionNumber: number,
    launchTemplateData: showData(fields),
  };
}

export function numberOf({ versions }: Template, version = '$Default') {
  return { $Default: 1, $Latest: versions.length }[version] ?? Number(version);
}

/** EC2 checks little else before an instance is made from it. */
function dataOf(form: Form) {
  const fields = form.below('LaunchTemplateData');
  decodeBase64(fields['UserData'] ?? '', () =>
    fail('InvalidUserData.Malformed', 'Invalid BASE64 encoding of user data.'),
  );
  if (new Form(fields).groups('TagSpecification').some((each) => each.groups('Tag').length === 0))
    fail('InvalidParameterValue', 'A tag specification must have at least one tag.');
  return fields;
}

export function launchTemplates(world: World) {
  const templates = world.table<Omit<Template, keyof Thing>>('template', (id) =>
    fail('InvalidLaunchTemplateId.NotFound', `The launch template ${id} does not exist.`),
  );
  const theirs = {
    ImageId: IMAGES[2]?.id ?? '',
    InstanceType: 't3.micro',
    UserData: btoa(FOREIGN_USER_DATA),
    'MetadataOptions.HttpTokens': 'required',
  };
  const foreign = templates.add(
    newId('lt'),
    {
      region: HOME,
      name: FOREIGN_GROUP,
      tags: [{ key: 'firstboot', value: FOREIGN_GROUP }],
      versions: [theirs],
    },
    true,
  );

  function find(form: Form, region: string) {
    const [id, name] = [form.get('LaunchTemplateId'), form.get('LaunchTemplateName')];
    return templates
      .all()
      .find((each) => each.region === region && (id ? each.id === id : each.name === name));
  }

  function need(form: Form, region: string) {
    const code = form.get('LaunchTemplateId') ? 'Id.NotFound' : 'Name.NotFoundException';
    return (
      find(form, region) ??
      fail(`InvalidLaunchTemplate${code}`, 'The specified launch template does not exist.')
    );
  }

  const actions: Record<string, Action> = {
    CreateLaunchTemplate: (form, region) => {
      const name = form.need('LaunchTemplateName');
      if (!/^[\w()./-]{3,128}$/.test(name))
        fail('InvalidLaunchTemplateName.MalformedException', 'The name is not valid.');
      if (find(form, region))
        fail('InvalidLaunchTemplateName.AlreadyExistsException', 'Launch template name already in use.');
      const row = { region, name, tags: tagsFor(form, 'launch-template'), versions: [dataOf(form)] };
      return { launchTemplate: show(templates.add(newId('lt'), row)) };
    },
    CreateLaunchTemplateVersion: (form, region) => {
      const template = need(form, region);
      return { launchTemplateVersion: showVersion(template, template.versions.push(dataOf(form))) };
    },
    DescribeLaunchTemplates: (form, region) =>
      paged(form, 'launchTemplates', matching(templates.all(), form, region).map(show)),
    DescribeLaunchTemplateVersions: (form, region) => {
      const template = need(form, region);
      return {
        launchTemplateVersionSet: form
          .values('LaunchTemplateVersion')
          .map((each) => showVersion(template, numberOf(template, each))),
      };
    },
    // EC2 deletes one that a group still uses, and the group then fails to make members.
    DeleteLaunchTemplate: (form, region) => {
      const template = need(form, region);
      templates.delete(template.id);
      return { launchTemplate: show(template) };
    },
  };
  return { actions, templates, foreign, find };
}
