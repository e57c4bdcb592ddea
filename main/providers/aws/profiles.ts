import { CloudError } from '../../cloud/errors.ts';

type Profiles = Record<string, Record<string, string | undefined>>;

export async function readProfiles(): Promise<Profiles> {
  const { parseKnownFiles } = await import('@smithy/core/config');
  return parseKnownFiles({ ignoreCache: true });
}

/** The SDK's own switch for metadata look-ups does not cover a profile that asks for one. */
export async function requireNoMetadata(profile: string): Promise<void> {
  const profiles = await readProfiles();
  const chain = new Set([profile]);
  for (const name of chain) {
    const { credential_source: source, source_profile: next } = profiles[name] ?? {};
    if (next) chain.add(next);
    if (!source || source === 'Environment') continue;
    throw new CloudError(
      'bad-credentials',
      `The AWS profile "${name}" takes its credentials from ${source}.`,
      {
        isRefusal: true,
        advice: 'Firstboot never contacts a metadata address. Use SSO, keys or credential_process.',
      },
    );
  }
}
