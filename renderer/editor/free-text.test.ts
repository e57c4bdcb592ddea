import { expect, test } from 'vitest';
import { isInFreeText } from './free-text.ts';

test.for(['  - echo ', '  - curl http://host/a: b', 'final_message: all d', '  - path: /a b', '# a comm'])(
  'nothing is left to complete after %j',
  (text) => expect(isInFreeText(text)).toBe(true),
);

test.for([
  '',
  'package_upg',
  '  - ',
  '  - - na',
  'package_upgrade: ',
  '  - encoding:  gz',
  'power_state: { mode: reboot, ',
  '  - [a, ',
  'mode: &shared ',
  'mode: !!str re',
])('a key or a value may follow %j', (text) => expect(isInFreeText(text)).toBe(false));
