// One endpoint for EC2, Auto Scaling, STS, SSO and the price list, told apart as their requests differ.
import { randomUUID } from 'node:crypto';
import { ACCOUNT, CATALOG, REGIONS, getProducts } from './aws-catalog.ts';
import { ec2 } from './aws-ec2.ts';
import type { Action } from './aws-ec2.ts';
import { Form, credentialOf, ec2Error, fail, isSignedWith, queryError, xml } from './aws-protocol.ts';
import { autoScaling } from './aws-scaling.ts';
import { hex } from './world.ts';
import type { Call, Dialect, RefusalKind, World } from './world.ts';

/** What `aws sso login` would have left in its cache starts with this, among the fake's secrets. */
export const SSO_TOKEN_PREFIX = 'aoaAAAAA';

const REFUSALS: Record<RefusalKind, [code: string, message: string, status: number]> = {
  'bad-credentials': ['AuthFailure', 'AWS was not able to validate the provided access credentials', 401],
  quota: [
    'VcpuLimitExceeded',
    'You have requested more vCPU capacity than your current vCPU limit of 32 allows.',
    400,
  ],
  'no-capacity': [
    'InsufficientInstanceCapacity',
    'We currently do not have sufficient t3.micro capacity.',
    500,
  ],
  'rate-limited': ['RequestLimitExceeded', 'Request limit exceeded.', 503],
  'server-error': ['InternalError', 'An internal error has occurred', 500],
};
const ELSEWHERE: Partial<Record<RefusalKind, [code: string, status: number]>> = {
  'bad-credentials': ['InvalidClientTokenId', 403],
  'rate-limited': ['Throttling', 400],
};

function refusal(kind: RefusalKind, { action }: Call, secret: string) {
  const [ec2Code, text, ec2Status] = REFUSALS[kind];
  const Message = kind === 'bad-credentials' ? `${text}: ${secret}` : text;
  const [Code, status] = ELSEWHERE[kind] ?? [ec2Code, ec2Status];
  if (/^Get(?:Products|RoleCredentials)$/.test(action))
    return Response.json({ __type: Code, message: Message }, { status });
  if (/^(?:GetCallerIdentity|AssumeRole)$|Scaling/.test(action)) return queryError(Code, Message, status);
  return ec2Error(ec2Code, Message, ec2Status);
}

export function aws(world: World): Dialect {
  const lasting = {
    accessKeyId: `AKIA${hex(16).toUpperCase()}`,
    secretAccessKey: world.plant(),
    sessionToken: null,
  };
  const temporary = {
    accessKeyId: `ASIA${hex(16).toUpperCase()}`,
    secretAccessKey: world.plant(),
    sessionToken: world.plant(),
  };
  const ssoToken = world.plant(SSO_TOKEN_PREFIX);
  const compute = ec2(world);
  const scaling = autoScaling(world, compute);
  const services: Record<string, Record<string, Action>> = {
    ec2: { ...CATALOG, ...compute.actions, ...scaling.templateActions },
    autoscaling: scaling.actions,
  };
  const inAnHour = () => Date.now() + 3_600_000;
  const sts: Record<string, (keyId: string) => object> = {
    GetCallerIdentity: (keyId) => ({
      Account: ACCOUNT,
      Arn:
        keyId === lasting.accessKeyId
          ? `arn:aws:iam::${ACCOUNT}:user/owner`
          : `arn:aws:sts::${ACCOUNT}:assumed-role/Admin/owner`,
    }),
    AssumeRole: () => ({
      Credentials: {
        AccessKeyId: temporary.accessKeyId,
        SecretAccessKey: temporary.secretAccessKey,
        SessionToken: temporary.sessionToken,
        Expiration: new Date(inAnHour()).toISOString(),
      },
    }),
  };

  async function answer(request: Request, call: Call) {
    const { action, query } = call;
    if (action === 'GetRoleCredentials') {
      const token = request.headers.get('x-amz-sso_bearer_token') ?? '';
      if (token !== ssoToken || query['account_id'] !== ACCOUNT)
        return refusal('bad-credentials', call, token);
      return Response.json({ roleCredentials: { ...temporary, expiration: inAnHour() } });
    }
    const { keyId, region, service } = credentialOf(request);
    const session = request.headers.get('x-amz-security-token');
    const signer = [lasting, temporary].find(
      (each) => each.accessKeyId === keyId && each.sessionToken === session,
    );
    if (!signer || !(await isSignedWith(request, signer.secretAccessKey)))
      return refusal('bad-credentials', call, session ?? keyId);
    if (service === 'pricing' && action === 'GetProducts') return getProducts(call);
    if (service === 'sts' && sts[action])
      return xml({ [`${action}Response`]: { [`${action}Result`]: sts[action](keyId) } });
    if (!REGIONS.includes(region)) return refusal('bad-credentials', call, keyId);
    const act: Action =
      services[service]?.[action] ??
      fail('InvalidAction', `The action ${action} is not valid for this web service.`);
    const result = await act(new Form(call.body as Record<string, string>), region);
    if (service === 'autoscaling') {
      const wrapped = action.startsWith('Describe') && { [`${action}Result`]: result };
      return xml(
        { [`${action}Response`]: { ...wrapped, ResponseMetadata: { RequestId: randomUUID() } } },
        200,
        'member',
      );
    }
    return xml({ [`${action}Response`]: { requestId: randomUUID(), ...result } });
  }

  return {
    env: {
      AWS_ACCESS_KEY_ID: lasting.accessKeyId,
      AWS_SECRET_ACCESS_KEY: lasting.secretAccessKey,
      AWS_REGION: 'us-east-1',
      AWS_ENDPOINT_URL: world.origin,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    existing: compute.existing,
    replaceMember: scaling.replaceMember,
    adoptGroup: scaling.adoptGroup,
    classify: ({ path, body }, headers) => {
      const named =
        headers.get('x-amz-target')?.split('.')[1] ?? (body as { Action?: string } | undefined)?.Action;
      const action = path === '/federation/credentials' ? 'GetRoleCredentials' : (named ?? '');
      return { action, isWrite: !/^(?:Describe|Get|AssumeRole)/.test(action) };
    },
    refuse: (kind, call) => refusal(kind, call, lasting.secretAccessKey),
    answer,
  };
}
