// The one suite that every cloud's adapter must pass, against that cloud's fake.
import { describe, expect, test } from 'vitest';
import { SPECS_FOLDER, WHY_NO_SPECS, holdAgainstSpec } from './conformance/specs.ts';
import { FAKE_IDS } from './fakes.ts';
import { recorded } from './rig.ts';
import { skipUnless } from './skip.ts';
import { accountTests } from './suite/accounts.ts';
import { catalogTests } from './suite/catalog.ts';
import { faultTests } from './suite/faults.ts';
import { groupTests } from './suite/groups.ts';
import { launchTests } from './suite/launch.ts';
import { PARTICULAR_TESTS } from './suite/particulars.ts';
import { removalTests } from './suite/removal.ts';
import { templateTests } from './suite/templates.ts';
import { validatorTests } from './suite/validators.ts';

describe.each(FAKE_IDS)('%s', (id) => {
  accountTests(id);
  catalogTests(id);
  launchTests(id);
  removalTests(id);
  faultTests(id);
  PARTICULAR_TESTS[id]();
  if (id === 'aws' || id === 'google') {
    groupTests(id);
    templateTests(id);
  }
  validatorTests(id);

  test("every request and reply above fits the provider's API description", (context) => {
    skipUnless(SPECS_FOLDER, WHY_NO_SPECS, context);
    expect(recorded[id].length).toBeGreaterThan(0);
    expect(holdAgainstSpec(id, recorded[id])).toEqual({ violations: [], idleGaps: [] });
  });
});
