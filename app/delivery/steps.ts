export type StepId =
  | 'source'
  | 'remove-bom'
  | 'from-utf-16'
  | 'from-base64'
  | 'gunzip'
  | 'variables'
  | 'attachments'
  | 'trace'
  | 'multipart'
  | 'gzip'
  | 'gzip-part'
  | 'base64'
  | 'startup-script';

/** One thing done to the user-data between the file and the API. */
export interface Step {
  id: StepId;
  label: string;
  /** The size of the result. */
  bytes: number;
}
