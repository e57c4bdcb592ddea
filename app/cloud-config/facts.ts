import generated from '../../assets/schema/cloud-config-facts.json' with { type: 'json' };
import type { Facts, Shape } from './shape.ts';

export const FACTS = generated as unknown as Facts;

export const CLOUD_CONFIG_SHAPE: Shape = {
  type: ['object'],
  properties: FACTS.keys,
  additionalProperties: false,
};
