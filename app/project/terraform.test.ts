import { expect, test } from 'vitest';
import { toText } from '../userdata/bytes.ts';
import { userDataFromTerraform } from './terraform.ts';

const TEXT = '#cloud-config\nhostname: web\n';
const resource = (type: string, values: object, address = `${type}.a`) => ({ address, type, values });
const plan = (resources: object[], rest = {}) =>
  JSON.stringify({ format_version: '1.2', planned_values: { root_module: { resources } }, ...rest });
const read = (text: string, address?: string) =>
  toText(userDataFromTerraform(text, 'plan.json', address).bytes);

test.each([
  ['aws_instance', { user_data: TEXT, user_data_base64: null }],
  ['aws_instance', { user_data: '', user_data_base64: btoa(TEXT) }],
  ['aws_launch_template', { user_data: btoa(TEXT) }],
  ['azurerm_linux_virtual_machine', { custom_data: btoa(TEXT) }],
  ['google_compute_instance', { metadata: { 'user-data': TEXT } }],
  ['google_compute_instance', { metadata: { 'user-data': btoa(TEXT), 'user-data-encoding': 'base64' } }],
  ['linode_instance', { metadata: [{ user_data: btoa(TEXT) }] }],
  ['ionoscloud_server', { volume: [{ user_data: btoa(TEXT) }] }],
  ['cloudinit_config', { rendered: btoa(TEXT), base64_encode: true }],
])('finds the user-data of %s in %j', (type, values) => {
  expect(read(plan([resource('aws_vpc', {}), resource(type, values)]))).toBe(TEXT);
});

test('reads a state, its modules, and keys in any order', () => {
  const address = 'module.web.aws_instance.a["x"]';
  const module = { resources: [resource('aws_instance', { user_data: TEXT }, address)] };
  expect(
    read(
      JSON.stringify({ values: { root_module: { child_modules: [module] } }, format_version: '1.0' }),
      address,
    ),
  ).toBe(TEXT);
});

test('keeps base64 that the API would not undo, for lint to find', () => {
  expect(read(plan([resource('digitalocean_droplet', { user_data: btoa(TEXT) })]))).toBe(btoa(TEXT));
});

const two = plan(
  ['a', 'b'].map((name) => resource('aws_instance', { user_data: TEXT }, `aws_instance.${name}`)),
);
const unknown = {
  resource_changes: [{ address: 'aws_instance.a', change: { after_unknown: { user_data: true } } }],
};
test.each([
  [/Name a resource.*aws_instance\.a, aws_instance\.b/, two, undefined],
  [/no resource aws_instance\.c/, two, 'aws_instance.c'],
  [/not the whole output/, two.slice(0, -5), 'aws_instance.a'],
  [/known only after apply/, plan([resource('aws_instance', {})], unknown), 'aws_instance.a'],
  [/only a hash/, plan([resource('aws_instance', { user_data: 'ab'.repeat(20) })]), undefined],
  [/must be base64/, plan([resource('aws_launch_template', { user_data: TEXT })]), undefined],
])('refuses with %s', (message, text, address) => {
  expect(() => read(text, address)).toThrow(message);
});
