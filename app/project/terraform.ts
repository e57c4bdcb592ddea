import { FirstbootError, refused } from '../errors.ts';
import { toBytes } from '../userdata/bytes.ts';

type Json = Record<string, unknown>;

interface Resource {
  address: string;
  type: string;
  values: Json;
}

// Where providers keep user-data, most specific first.
const ATTRIBUTES = [
  ['user_data_base64'],
  ['custom_data'],
  ['user_data'],
  ['metadata', 'user-data'],
  ['metadata', 'user_data'],
  ['metadata', '0', 'user_data'],
  ['volume', '0', 'user_data'],
  ['os_profile', '0', 'custom_data'],
  ['rendered'],
];

// The API's own base64 is no part of the user-data. A layer beyond it is a fault, and stays for lint to find.
const TAKES_BASE64 = /^(?:aws_launch_template|azurerm_|ionoscloud_|linode_|oci_)/;
// Several providers store a SHA-1 in place of the value, in hex or in base64.
const HASH = /^(?:[0-9a-f]{40}|[A-Za-z0-9+/]{27}=)$/;

export class AddressNeeded extends FirstbootError {
  readonly addresses: string[];

  constructor(problem: string, addresses: string[]) {
    super(
      'refused',
      'terraform-address',
      `${problem} Resources with user-data: ${addresses.join(', ') || 'none'}.`,
    );
    this.addresses = addresses;
  }
}

export function isTerraformJson(text: string): boolean {
  // Terraform writes this key first, but `jq --sort-keys` moves it.
  return /^\s*\{/.test(text) && /"format_version"\s*:/.test(text);
}

/** The user-data of one resource in the output of `terraform show -json`, for a plan or a state. */
export function userDataFromTerraform(
  text: string,
  name: string,
  address: string | undefined,
): { address: string; bytes: Uint8Array } {
  const document = parse(text, name);
  const roots = [['planned_values'], ['values'], ['prior_state', 'values']].map((path) =>
    dig(document, [...path, 'root_module']),
  );
  const resources = roots.flatMap(resourcesIn);
  const candidates = [
    ...new Set(resources.filter((resource) => findAttribute(resource)).map((resource) => resource.address)),
  ];
  const wanted = address ?? (candidates.length === 1 ? candidates[0] : undefined);
  const resource = resources.find((candidate) => candidate.address === wanted);
  if (!resource) {
    const problem = address
      ? `${name} has no resource ${address}.`
      : `Name a resource, as in ${name}#ADDRESS.`;
    throw new AddressNeeded(problem, candidates);
  }
  return { address: resource.address, bytes: readValue(resource, document) };
}

function parse(text: string, name: string): unknown {
  try {
    if (isTerraformJson(text)) return JSON.parse(text);
  } catch {
    // The refusal below covers a cut-off file too.
  }
  throw refused('terraform-json', `${name} is not the whole output of "terraform show -json".`);
}

function dig(value: unknown, path: readonly string[]): unknown {
  return path.reduce((inner, key) => (inner as Json | null | undefined)?.[key], value);
}

function listAt(value: unknown, key: string): unknown[] {
  const list = dig(value, [key]);
  return Array.isArray(list) ? list : [];
}

function resourcesIn(module: unknown): Resource[] {
  const own = listAt(module, 'resources').filter(
    (resource) => typeof dig(resource, ['address']) === 'string',
  ) as Resource[];
  return [...own, ...listAt(module, 'child_modules').flatMap(resourcesIn)];
}

function findAttribute({ values }: Resource): { name: string; value: string } | undefined {
  const found = ATTRIBUTES.map((path) => ({ name: path.join('.'), value: dig(values, path) })).filter(
    (attribute): attribute is { name: string; value: string } => typeof attribute.value === 'string',
  );
  return found.find(({ value }) => value !== '') ?? found[0];
}

function readValue(resource: Resource, document: unknown): Uint8Array {
  const { address, type, values } = resource;
  const attribute = findAttribute(resource);
  if (!attribute) {
    const change = listAt(document, 'resource_changes').find((entry) => dig(entry, ['address']) === address);
    const mayBeUnknown = ATTRIBUTES.some(
      (path) => dig(change, ['change', 'after_unknown', ...path]) === true,
    );
    throw refused(
      'terraform-value',
      `${address} has no user-data${mayBeUnknown ? ', or its value is known only after apply' : ''}.`,
    );
  }
  const { name, value } = attribute;
  if (HASH.test(value) && !Buffer.from(value, 'base64').toString().startsWith('#')) {
    throw refused(
      'terraform-value',
      `The provider of ${address} keeps only a hash of ${name}. Name the cloudinit_config that renders it, or open its template.`,
    );
  }
  const isBase64 =
    name === 'user_data_base64' ||
    TAKES_BASE64.test(type) ||
    dig(values, ['base64_encode']) === true ||
    dig(values, ['metadata', 'user-data-encoding']) === 'base64';
  if (!isBase64) return toBytes(value);
  if (!/^[A-Za-z0-9+/=\s]*$/.test(value))
    throw refused(
      'terraform-value',
      `${name} of ${address} must be base64, and it is plain text. Wrap it in base64encode().`,
    );
  return Buffer.from(value, 'base64');
}
