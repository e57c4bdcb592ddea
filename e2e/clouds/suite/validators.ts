// A validator that passes everything would make conformance mean nothing.
import { expect, test } from 'vitest';
import { SPECS_FOLDER, WHY_NO_SPECS, holdAgainstSpec } from '../conformance/specs.ts';
import type { Call, FakeId } from '../fakes.ts';
import { create, makesInstance, rig } from '../rig.ts';
import { skipUnless } from '../skip.ts';

/** Each is made in the JSON of a real create call, and must be noticed. */
const MISTAKES: Record<FakeId, [right: string, wrong: string, noticed: RegExp][]> = {
  aws: [
    ['"UserData"', '"Userdata"', /request\/Userdata is unknown/],
    ['"MinCount":"1",', '', /MinCount is required/],
    ['"t3.micro"', '"t3.minute"', /InstanceType is not a valid/],
    ['<name>pending<', '<name>waiting<', /reply\/.*name is not a valid/],
  ],
  digitalocean: [
    ['"user_data"', '"userdata"', /request\/userdata is unknown/],
    ['"size":"s-1vcpu-1gb",', '', /required property 'size'/],
    ['"with_droplet_agent":false', '"with_droplet_agent":"no"', /must be boolean/],
    ['"status":"new"', '"status":"booting"', /reply\/droplet\/status must be equal/],
  ],
  vultr: [
    ['"user_data"', '"userdata"', /request\/userdata is unknown/],
    ['"plan":"vc2-1c-1gb",', '', /required property 'plan'/],
    ['"os_id":2284', '"os_id":"2284"', /os_id must be integer/],
    ['"main_ip"', '"mainIp"', /reply\/instance\/mainIp is unknown/],
  ],
  ionos: [
    ['"userData"', '"user_data"', /request\/.*\/user_data is unknown/],
    // Only a Cube may leave them out.
    ['"type":"CUBE"', '"type":"ENTERPRISE"', /required property 'cores'/],
    ['"type":"DAS"', '"type":"NVME"', /type must be equal/],
    ['"state":"BUSY"', '"state":"WORKING"', /reply\/metadata\/state must be equal/],
  ],
  google: [
    ['"autoDelete"', '"autodelete"', /request\/disks\/0\/autodelete is unknown/],
    ['"name":"firstboot-', '"name":"Firstboot_', /request\/name must match/],
    ['"seconds":"7200"', '"seconds":7200', /seconds must be string/],
    ['"status":"RUNNING"', '"status":"BUSY"', /reply\/status must match/],
  ],
};

export function validatorTests(id: FakeId) {
  test('the API description rejects a wrong request, a wrong reply and an unknown operation', async (context) => {
    skipUnless(SPECS_FOLDER, WHY_NO_SPECS, context);
    const { api, fake, order } = await rig(id);
    await create(api, await order());
    const call = fake.calls.find(makesInstance) as Call;
    const complaints = (about: Call) => holdAgainstSpec(id, [about]).violations.join('\n');

    expect(complaints(call)).toBe('');
    for (const [right, wrong, noticed] of MISTAKES[id])
      expect(complaints(JSON.parse(JSON.stringify(call).replace(right, wrong)))).toMatch(noticed);
    expect(complaints({ ...call, action: 'RunInstance', path: `${call.path}z` })).toMatch(
      /operation is unknown/,
    );
  });
}
