const SECOND_WORD = /^[\s-]*(?:\w[\w.-]*: +)?[^\s[{&!:-][^\s:]* /;

/** Whether a YAML line has got past the first word of a value. The schema offers only keys and single words. */
export function isInFreeText(beforeCursor: string): boolean {
  return SECOND_WORD.test(beforeCursor);
}
