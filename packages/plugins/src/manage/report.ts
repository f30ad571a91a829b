import { messageOf } from "@rein/core";

/** What an operation has to say, for people and for `--json`. `rein plugin` and `/plugin` both show these. */
export interface Report {
  text: string;
  data: unknown;
  failed?: boolean;
}

export function failure(name: string, error: unknown): Report {
  return { text: `${name}: ${messageOf(error)}`, data: { name, error: messageOf(error) }, failed: true };
}

export function combine(reports: Report[], whenNone: string): Report {
  return {
    text: reports.map(({ text }) => text).join("\n") || whenNone,
    data: reports.map(({ data }) => data),
    failed: reports.some(({ failed }) => failed),
  };
}
