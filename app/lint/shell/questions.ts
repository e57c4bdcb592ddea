import { hasOption, operandsOf } from './calls.ts';
import type { Call } from './calls.ts';

interface Question {
  isAsked: (call: Call) => boolean;
  about: string;
  advice: string;
}

const DATABASE_PASSWORD: Question = {
  isAsked: ({ args }) => args.includes('-p') || args.includes('--password'),
  about: 'for the password',
  advice: 'Write it straight after `-p`, or leave `-p` out',
};

/** Programs that certainly fail for want of an answer, by name. */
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
    mysql: DATABASE_PASSWORD,
    mariadb: DATABASE_PASSWORD,
  } satisfies Record<string, Question>),
);
