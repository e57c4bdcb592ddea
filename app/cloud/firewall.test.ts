import { expect, test } from 'vitest';
import { placementSchema } from '../contract/clouds.ts';
import type { CloudForm, Placement } from '../contract/clouds.ts';
import { ANYWHERE, firewallRules } from './firewall.ts';

const rules = (choices: Partial<Placement>, isOpenByDefault: boolean) =>
  firewallRules(placementSchema.parse(choices), { isOpenByDefault } as CloudForm);

test('a closed cloud gets a way in, and an open one needs no firewall', () => {
  expect(rules({}, false)).toEqual([{ port: 22, sources: [ANYWHERE] }]);
  expect(rules({ openPorts: [80] }, true)).toEqual([]);
});

test.for([true, false])('SSH is as narrow as was chosen (open by default: %s)', (isOpen) => {
  const sshFrom = ['203.0.113.7', '203.0.113.7/32', '198.51.100.0/24'];
  expect(rules({ sshFrom, sshPort: 2222, openPorts: [80, 2222, 80] }, isOpen)).toEqual([
    { port: 2222, sources: ['203.0.113.7/32', '198.51.100.0/24'] },
    { port: 80, sources: [ANYWHERE] },
  ]);
});

test.for([true, false])("the user's own groups are not widened unasked (open by default: %s)", (isOpen) => {
  const securityGroups = ['sg-1'];
  expect(rules({ securityGroups }, isOpen)).toEqual([]);
  expect(rules({ securityGroups, openPorts: [443] }, isOpen)).toEqual([{ port: 443, sources: [ANYWHERE] }]);
  expect(rules({ securityGroups, sshFrom: ['10.0.0.0/8'] }, isOpen)).toEqual([
    { port: 22, sources: ['10.0.0.0/8'] },
  ]);
});
