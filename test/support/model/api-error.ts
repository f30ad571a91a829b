const TYPE_BY_STATUS: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

export interface ApiError {
  status: number;
  message: string;
  /** Defaults to the type that the API gives this status. */
  type?: string;
  details?: unknown;
  headers?: Record<string, string>;
}

export function errorType(error: ApiError): string {
  return error.type ?? TYPE_BY_STATUS[error.status] ?? "api_error";
}

/** A request that the real service would refuse. */
export class Rejection extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function reject(message: string, status?: number): never {
  throw new Rejection(message, status);
}
