export const CARRIER_IDS = [
  'sandbox',
  'aws',
  'digitalocean',
  'vultr',
  'ionos',
  'google',
  'hetzner',
  'azure',
  'linode',
  'openstack',
] as const;
export type CarrierId = (typeof CARRIER_IDS)[number];

/** How one provider's API takes user-data. `docs/encoding.md` has the sources. */
export interface Carrier {
  label: string;
  field: string;
  /** What the caller puts in the field. */
  sends: 'bytes' | 'text' | 'base64';
  /**
   * How bytes that are not text, such as gzip, reach the guest intact:
   * as they are, as base64 that the guest's datasource undoes, or not at all.
   */
  binary: 'direct' | 'base64-for-guest' | 'never';
  /** Fields that tell the guest to undo that base64. */
  base64Flag?: Record<string, string>;
  limit: { bytes: number; counts: 'payload' | 'wire' } | 'unknown' | 'none';
}

export const CARRIERS: Record<CarrierId, Carrier> = {
  sandbox: { label: 'Sandbox', field: 'user-data', sends: 'bytes', binary: 'direct', limit: 'none' },
  aws: {
    label: 'AWS EC2',
    field: 'UserData',
    sends: 'base64',
    binary: 'direct',
    limit: { bytes: 16_384, counts: 'payload' },
  },
  digitalocean: {
    label: 'DigitalOcean',
    field: 'user_data',
    sends: 'text',
    binary: 'never',
    limit: { bytes: 65_536, counts: 'wire' },
  },
  // The guest is handed a JSON string, which cannot hold gzip.
  vultr: { label: 'Vultr', field: 'user_data', sends: 'base64', binary: 'never', limit: 'unknown' },
  // Nothing published says that gzip survives, so it is not risked.
  ionos: { label: 'IONOS', field: 'properties.userData', sends: 'base64', binary: 'never', limit: 'unknown' },
  google: {
    label: 'Google Cloud',
    field: 'metadata user-data',
    sends: 'text',
    binary: 'base64-for-guest',
    base64Flag: { 'user-data-encoding': 'base64' },
    limit: { bytes: 262_144, counts: 'wire' },
  },
  hetzner: {
    label: 'Hetzner',
    field: 'user_data',
    sends: 'text',
    binary: 'base64-for-guest',
    limit: { bytes: 32_768, counts: 'wire' },
  },
  azure: {
    label: 'Azure',
    field: 'osProfile.customData',
    sends: 'base64',
    binary: 'direct',
    limit: { bytes: 65_535, counts: 'payload' },
  },
  // Linode's specification contradicts itself; its own controller stays under 16,384.
  linode: {
    label: 'Akamai Linode',
    field: 'metadata.user_data',
    sends: 'base64',
    binary: 'direct',
    limit: { bytes: 16_383, counts: 'payload' },
  },
  openstack: {
    label: 'OpenStack Nova',
    field: 'server.user_data',
    sends: 'base64',
    binary: 'direct',
    limit: { bytes: 65_535, counts: 'wire' },
  },
};
