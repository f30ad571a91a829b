import type { ModelInfo, Secrets, Session } from "@rein/core";
import type { Config } from "@rein/settings";

export interface WebServices {
  config: Pick<Config, "limits" | "env">;
  secrets: Secrets;
  /** A cheap model of the conversation's own provider. */
  smallModel(session: Session): Promise<ModelInfo>;
}
