import { TEMPLATES } from '../../app/lint/templates.ts';
import { launch, test } from '../support/guest.ts';

test.concurrent.for(TEMPLATES.filter(({ needsNetwork }) => !needsNetwork))(
  'the template $id ends ready and passes its checks',
  async ({ text, fileName, checks }, { desk, expect }) => {
    const flags = ['--rm', ...checks.flatMap((check) => ['--check', check])];
    const { json } = await launch(desk, text, flags, fileName);
    expect(json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' } });
  },
);
