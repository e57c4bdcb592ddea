// The SDK signs and parses. The network, the retries and the errors are those of the other clouds.
import { Readable } from 'node:stream';
import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { EC2Client } from '@aws-sdk/client-ec2';
import type { EC2ClientConfig } from '@aws-sdk/client-ec2';
import { fromIni } from '@aws-sdk/credential-provider-ini';
import { HttpResponse } from '@smithy/core/protocols';
import type { HttpRequest } from '@smithy/core/protocols';
import { FirstbootError, messageOf } from '../../../app/errors.ts';
import type { Credentials } from '../../cloud/cloud.ts';
import { CloudError, withoutSecrets } from '../../cloud/errors.ts';
import type { CloudFault } from '../../cloud/errors.ts';
import { cloudFetch, describeFailure } from '../../cloud/network.ts';
import { limiterFor, paceFor } from '../../cloud/pace.ts';
import type { Limiter, Pace, Rate } from '../../cloud/pace.ts';
import { retrying } from '../../cloud/retry.ts';
import { requireNoMetadata } from './profiles.ts';
import { canReachAutoScaling, chosenEndpoint, ec2Endpoint } from './request.ts';

type Identity = Awaited<ReturnType<ReturnType<typeof fromIni>>>;
type Config = Pick<
  EC2ClientConfig,
  'region' | 'credentials' | 'requestHandler' | 'maxAttempts' | 'defaultsMode'
> & {
  endpoint?: string;
};

const RENEW_BEFORE_MS = 300_000;

const FAULTS: readonly (readonly [code: RegExp, fault: CloudFault, advice?: string])[] = [
  [/^(?:RequestLimitExceeded|Throttling)/, 'rate-limited'],
  [/^RequestExpired/, 'bad-credentials', "Renew the credentials, and check this machine's clock."],
  [
    /^(?:AuthFailure|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|UnrecognizedClient)/,
    'bad-credentials',
  ],
  [/^(?:UnauthorizedOperation|AccessDenied|OptInRequired)/, 'forbidden'],
  [/LimitExceeded(?:Fault)?$/, 'quota'],
  [/^(?:Insufficient\w*Capacity|Unsupported)$/, 'no-capacity'],
  [/^VPCIdNotSpecified$/, 'cloud-refused', 'This region has no default VPC. Name a subnet.'],
  [/^InvalidLaunchTemplateName\.AlreadyExists/, 'cloud-refused', 'That name is taken. Choose another.'],
];

export class Sdk {
  readonly pace: Pace;
  readonly homeRegion: string;
  private readonly credentials: Credentials;
  private readonly clients = new Map<string, EC2Client>();
  private readonly scalingClients = new Map<string, AutoScalingClient>();
  private readonly awaitTurn: Limiter;
  private identity: Identity | undefined;

  constructor(credentials: Credentials) {
    // `defaults_mode = auto` in a profile would otherwise ask the metadata service for the region.
    process.env['AWS_EC2_METADATA_DISABLED'] = 'true';
    // It is about later releases of the SDK, which is bundled, so a user can do nothing about it.
    process.env['AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED'] = 'true';
    this.credentials = credentials;
    this.homeRegion = credentials['region'] || 'us-east-1';
    this.pace = paceFor(ec2Endpoint(this.homeRegion));
    this.awaitTurn = limiterFor(ec2Endpoint(this.homeRegion));
  }

  config(service: Parameters<typeof chosenEndpoint>[0], region: string): Config {
    const endpoint = chosenEndpoint(service);
    const credentials = (): Promise<Identity> => this.signIn();
    const inTurn: typeof handle = async (request, pace) => {
      await this.awaitTurn(service === 'EC2' ? ec2Rate(request) : 'aws-other', `${service} ${region}`);
      return handle(request, pace);
    };
    return { ...this.transport(inTurn), region, credentials, maxAttempts: 1, ...(endpoint && { endpoint }) };
  }

  ec2(region: string | null): EC2Client {
    const name = region ?? this.homeRegion;
    const client = this.clients.get(name) ?? new EC2Client(this.config('EC2', name));
    this.clients.set(name, client);
    return client;
  }

  autoScaling(region: string | null): AutoScalingClient {
    if (!canReachAutoScaling())
      throw new CloudError('cloud-refused', 'EC2 has an endpoint of its own, and Auto Scaling has none.', {
        isRefusal: true,
        advice: 'Set AWS_ENDPOINT_URL_AUTO_SCALING too.',
      });
    const name = region ?? this.homeRegion;
    const client = this.scalingClients.get(name) ?? new AutoScalingClient(this.config('AUTO_SCALING', name));
    this.scalingClients.set(name, client);
    return client;
  }

  /** For a call that reads or deletes. */
  ask<Output>(send: () => Promise<Output>): Promise<Output> {
    return retrying(this.pace, false, () => send().catch((error: unknown) => this.explain(error, false)));
  }

  create<Output>(send: () => Promise<Output>): Promise<Output> {
    return retrying(this.pace, true, () => send().catch((error: unknown) => this.explain(error, true)));
  }

  async list<Page extends { NextToken?: string | undefined }>(
    send: (NextToken: string | undefined) => Promise<Page>,
  ): Promise<Page[]> {
    const pages: Page[] = [];
    do pages.push(await this.ask(() => send(pages.at(-1)?.NextToken)));
    while (pages.at(-1)?.NextToken);
    return pages;
  }

  private transport(send: typeof handle): Pick<Config, 'requestHandler' | 'defaultsMode'> {
    return {
      requestHandler: { handle: (request: HttpRequest) => send(request, this.pace) },
      defaultsMode: 'standard',
    };
  }

  private async signIn(): Promise<Identity> {
    const { profile, accessKeyId = '', secretAccessKey = '', sessionToken } = this.credentials;
    if (!profile)
      return (this.identity = { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) });
    const expiry = this.identity?.expiration?.getTime() ?? Infinity;
    if (this.identity && expiry - Date.now() > RENEW_BEFORE_MS) return this.identity;
    await requireNoMetadata(profile);
    // The SDK's error does not tell an outage, which passes, from a session that has ended.
    let isDown = false;
    const watched: typeof handle = async (request, pace) => {
      isDown = true;
      const reply = await handle(request, pace);
      isDown = reply.response.statusCode >= 500 || reply.response.statusCode === 429;
      return reply;
    };
    try {
      // A region among these settings would override that of the SSO session.
      const clientConfig = { ...this.transport(watched), maxAttempts: 1 };
      const parentClientConfig = { ...clientConfig, region: this.homeRegion };
      return (this.identity = await fromIni({
        profile,
        ignoreCache: true,
        clientConfig,
        parentClientConfig,
      })());
    } catch (error) {
      const said = `The AWS profile "${profile}" gave no credentials: ${messageOf(error)}`;
      if (isDown) throw new CloudError('cloud-unanswered', said, { isRefusal: true });
      const advice = `If it uses SSO, run "aws sso login --profile ${profile}".`;
      throw new CloudError('bad-credentials', said, { isRefusal: true, advice });
    }
  }

  private explain(error: unknown, creates: boolean): never {
    if (error instanceof FirstbootError) throw error;
    const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
    const hide = (text: string): string =>
      withoutSecrets(text, [this.identity?.secretAccessKey, this.identity?.sessionToken]);
    const status = $metadata?.httpStatusCode;
    if (status === undefined) {
      const failure = describeFailure(error);
      throw new CloudError('cloud-unanswered', hide(`AWS did not answer: ${failure.message}`), {
        isRefusal: creates && failure.wasNeverSent,
      });
    }
    const [, fault, advice] = FAULTS.find(([code]) => code.test(name)) ?? [];
    const isRejected = status >= 400 && status < 500;
    throw new CloudError(
      fault ?? (isRejected ? 'cloud-refused' : 'cloud-unanswered'),
      hide(`AWS said ${name}: ${message}`),
      {
        // Throttling and a lack of capacity have a 5xx status, and yet nothing was done.
        isRefusal: creates && (fault !== undefined || isRejected) && !/\.Duplicate$|AlreadyExists/.test(name),
        // Auto Scaling has one code for all that it finds wrong with a request.
        isMissing:
          name === 'ValidationError'
            ? /not found|does not exist/i.test(message)
            : /\.(?:Version)?NotFound(?:Exception)?$/.test(name),
        advice,
      },
    );
  }
}

function ec2Rate({ body }: HttpRequest): Rate {
  const action = new URLSearchParams(String(body)).get('Action') ?? '';
  if (action === 'RunInstances') return 'ec2-launch';
  return /^(?:Describe|Get)/.test(action) ? 'ec2-read' : 'ec2-write';
}

async function handle(request: HttpRequest, pace: Pace): Promise<{ response: HttpResponse }> {
  const { protocol, hostname, port, path, query, method, headers, body } = request;
  const search = new URLSearchParams(query as Record<string, string>).toString();
  const reply = await cloudFetch(
    `${protocol}//${hostname}${port ? `:${port}` : ''}${path}${search && `?${search}`}`,
    {
      method,
      headers,
      body,
      signal: AbortSignal.timeout(pace.requestMs),
    },
  );
  const content = Readable.from([Buffer.from(await reply.arrayBuffer())]);
  return {
    response: new HttpResponse({
      statusCode: reply.status,
      headers: Object.fromEntries(reply.headers),
      body: content,
    }),
  };
}
