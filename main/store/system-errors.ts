// Says in words why a file could not be read or written. These are not FirstbootErrors, which a watch rides out.
import { FirstbootError, messageOf } from '../../app/errors.ts';

const MAKE_ROOM = 'Free some space there, and try again.';
const CHECK_RIGHTS = 'Check its owner and mode, and those of its folder.';
const MOVE_ASIDE = 'Move that aside, and try again.';

const REASONS: Record<string, string> = {
  ENOSPC: `the disk is full. ${MAKE_ROOM}`,
  EDQUOT: `your disk quota is used up. ${MAKE_ROOM}`,
  EROFS: 'the disk is read-only. Make it writable, or use another place.',
  EACCES: `permission denied. ${CHECK_RIGHTS}`,
  EPERM: `permission denied. ${CHECK_RIGHTS}`,
  ENOTDIR: `a file stands where a folder should be. ${MOVE_ASIDE}`,
  EEXIST: `a file stands where a folder should be. ${MOVE_ASIDE}`,
  EISDIR: `a folder stands where the file should be. ${MOVE_ASIDE}`,
  ENOENT: 'it, or its folder, does not exist.',
  EIO: 'the disk reports an error. Check it.',
};

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** Node names no path for a failed `write` or `read`, and for an atomic write only that of its temporary file. */
export function cannot(action: 'read' | 'write' | 'remove' | 'use', path: string, error: unknown): unknown {
  // One that has a cause was put into words further down.
  if (!isSystemError(error) || error.cause) return error;
  return reworded(error, `Cannot ${action} ${path}: ${REASONS[error.code ?? ''] ?? error.message}`);
}

/** The same kind of failure, and so the same exit code, with another message. */
export function reworded(error: unknown, message: string): Error {
  if (error instanceof FirstbootError) return new FirstbootError(error.kind, error.code, message);
  const same = isSystemError(error) ? { code: error.code, syscall: error.syscall } : {};
  return Object.assign(new Error(message, { cause: error }), same);
}

/** A full disk or a read-only data folder is the machine's state, not a bug. */
export function codeOf(error: unknown): string {
  if (error instanceof FirstbootError) return error.code;
  return isSystemError(error) ? 'system-error' : 'internal';
}

/** The message of any error, for the user. */
export function explain(error: unknown): string {
  const isAboutFile = isSystemError(error) && !error.syscall?.startsWith('spawn');
  return messageOf(isAboutFile && error.path ? cannot('use', error.path, error) : error);
}
