export interface Limit {
  default: number;
  /** 0 unless given. */
  min?: number;
  max?: number;
  /** Values are whole numbers unless this is set or the default is not one. */
  fractional?: boolean;
  /** A variable that sets it. */
  env?: string;
  /** A top-level settings key of Claude Code's that also sets it. */
  setting?: string;
  description: string;
}

export type LimitGroup = Record<string, Limit>;
