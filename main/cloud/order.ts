import { firewallRules } from '../../app/cloud/firewall.ts';
import type { Mark } from '../../app/cloud/mark.ts';
import type { Placement } from '../../app/contract/clouds.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import { asBuffer } from '../../app/userdata/bytes.ts';
import type { Choices } from './choices.ts';
import type { Cloud, Order } from './cloud.ts';

export function orderOf(
  { form }: Cloud,
  placement: Placement,
  choices: Choices,
  { mark, encoded, publicKey }: { mark: Mark; encoded: Encoded; publicKey: string },
): Order {
  const user = placement.user ?? choices.image.user;
  return {
    ...choices,
    ...carriedFields(encoded),
    mark,
    placement,
    user,
    publicKey,
    rules: firewallRules(placement, form),
  };
}

export function carriedFields({
  wire,
  extraFields,
  startupScript,
  hasUserData,
}: Encoded): Pick<Order, 'wire' | 'extraFields' | 'startupScript'> {
  return {
    wire: hasUserData ? asBuffer(wire).toString() : null,
    extraFields,
    startupScript: startupScript && asBuffer(startupScript).toString(),
  };
}
