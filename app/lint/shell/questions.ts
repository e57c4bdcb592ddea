import { hasOption, operandsOf } from './calls.ts';
import type { Call } from './calls.ts';

interface Question {
  isAsked: (call: Call) => boolean;
  about: string;
  advice: string;
  /** An empty answer may do. */
  isMild?: boolean;
}

const DATABASE_PASSWORD: Question = {
  isAsked: ({ args }) => args.includes('-p') || args.includes('--password'),
  about: 'for the password',
  advice: 'Write it straight after `-p`, or leave `-p` out',
  isMild: true,
};

const PIP_UNINSTALL: Question = {
  isAsked: (call) => call.args[0] === 'uninstall' && !hasOption(call, 'y', '--yes'),
  about: 'for confirmation',
  advice: 'Add `-y`',
};

/** Programs that fail for want of an answer, by name. */
export const QUESTIONS = new Map<string, Question>(
  Object.entries({
    'ssh-keygen': {
      isAsked: (call) => (call.args.length === 0 || hasOption(call, 't')) && !hasOption(call, 'fAY'),
      about: 'where to save the key',
      advice: 'Add `-f PATH -N ""`',
    },
    openssl: {
      isAsked: ({ args }) =>
        args[0] === 'req' &&
        args.some((arg) => /^-(new|newkey|x509)$/.test(arg)) &&
        !args.some((arg) => /^-(subj|batch|config|in)$|^\$/.test(arg)),
      about: "for the certificate's subject",
      advice: 'Add `-subj /CN=NAME`',
    },
    gpg: {
      isAsked: ({ args }) =>
        args.some((arg) => /^--(full-)?gen(erate)?-key$/.test(arg)) && !args.includes('--batch'),
      about: "about the key's owner",
      advice: 'Use `--batch --quick-generate-key`',
    },
    htpasswd: {
      isAsked: (call) => operandsOf(call).length > 0 && !hasOption(call, 'biD'),
      about: 'for the password',
      advice: 'Add `-i` and pipe it in',
    },
    aws: {
      isAsked: ({ args }) => args[0] === 'configure' && (args[1] ?? '-').startsWith('-'),
      about: 'for credentials',
      advice: 'Give the instance a role, or use `aws configure set`',
    },
    docker: {
      isAsked: (call) => call.args[0] === 'login' && !call.args.some((arg) => /^(-p|--password)/.test(arg)),
      about: 'for the password',
      advice: 'Add `--password-stdin` and pipe it in',
    },
    smbpasswd: {
      isAsked: (call) => hasOption(call, 'a') && !hasOption(call, 'n'),
      about: 'for the password',
      advice: 'Add `-s` and pipe it in',
    },
    terraform: {
      isAsked: ({ args }) => /^(apply|destroy)$/.test(args.join(' ')),
      about: 'for confirmation',
      advice: 'Add `-auto-approve`',
    },
    fdisk: {
      isAsked: ({ args }) => /^\/dev\/\S+$/.test(args.join(' ')),
      about: 'for its commands',
      advice: 'Use `disk_setup`, or `sfdisk` with a script',
    },
    pip: PIP_UNINSTALL,
    pip3: PIP_UNINSTALL,
    mysql: DATABASE_PASSWORD,
    mariadb: DATABASE_PASSWORD,
  } satisfies Record<string, Question>),
);
