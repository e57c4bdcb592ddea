import { GoogleAuth } from 'google-auth-library';
import { z } from 'zod';
import { messageOf } from '../../../app/errors.ts';
import { readSettings } from '../../cloud/cli-files.ts';
import { CloudError, withoutSecrets } from '../../cloud/errors.ts';
import { objectionTo } from '../../cloud/network.ts';
import { CLOUD_SCOPE } from './request.ts';

const advice = 'Run "gcloud auth application-default login", or name a key file that is still valid.';
const TOKEN_TIMEOUT_MS = 30_000;

/**
 * Gives the headers for a request, with a token that is renewed as needed. The library is handed the file and
 * the project, because its own search for either ends at the metadata service.
 */
export async function signIn(
  file: string,
  projectId: string,
): Promise<() => Promise<Record<string, string>>> {
  const content = await readSettings(
    file,
    z.looseObject({ type: z.string(), token_uri: z.string().optional() }),
  );
  if (!content) throw new CloudError('bad-credentials', `There is no file ${file}.`, { advice });
  const settings = settingsIn(content);
  const objection = settings.map(objectionToSetting).find(Boolean);
  if (objection) throw new CloudError('bad-credentials', `${file} cannot be used: ${objection}`, { advice });

  const secrets = settings
    .filter(([name]) => /secret|token$|private_key$/.test(name))
    .map(([, value]) => value);
  const failure = (error: unknown): CloudError => {
    const { status, config } = error as { status?: number; config?: object };
    const said = withoutSecrets(`Google gave no token for ${file}: ${messageOf(error)}`, secrets);
    const isUnanswered = config !== undefined && (status === undefined || status >= 500);
    return isUnanswered
      ? new CloudError('cloud-unanswered', said, { isRefusal: true })
      : new CloudError('bad-credentials', said, { isRefusal: true, advice });
  };
  try {
    const client = new GoogleAuth({ projectId, scopes: CLOUD_SCOPE }).fromJSON(content, {
      transporterOptions: { timeout: TOKEN_TIMEOUT_MS },
      ...(content.token_uri && { endpoints: { oauth2TokenUrl: content.token_uri } }),
    });
    return async () => {
      const headers = await client
        .getRequestHeaders()
        .catch((error: unknown) => Promise.reject(failure(error)));
      const { authorization = '', ...others } = Object.fromEntries(headers);
      return { ...others, Authorization: authorization };
    };
  } catch (error) {
    throw failure(error);
  }
}

/** At any depth, because one kind of credentials may hold another. */
function settingsIn(content: object): [name: string, value: string][] {
  return Object.entries(content).flatMap(([name, value]: [string, unknown]) =>
    typeof value === 'object' && value ? settingsIn(value) : [[name, String(value)] as [string, string]],
  );
}

function objectionToSetting([name, value]: [string, string]): string | null {
  if (name === 'environment_id') return "it takes its credentials from AWS's metadata service.";
  return /ur[il]$/.test(name) && value ? objectionTo(value) : null;
}
