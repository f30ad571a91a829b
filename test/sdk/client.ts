import type { JsonObject, LaunchOptions, Running, World } from "../support/index.ts";
import { until } from "../support/index.ts";

export const STREAM_FLAGS = ["--output-format", "stream-json", "--verbose", "--input-format", "stream-json"];

/** The client's side of the control protocol. */
export class Client {
  readonly process: Running;
  private readonly taken = new Set<unknown>();
  private results = 0;

  constructor(world: World, args: string[] = [], options?: LaunchOptions) {
    this.process = world.spawn([...STREAM_FLAGS, ...args], options);
  }

  /** Sends a control request, and gives the whole response. */
  control(subtype: string, fields: object = {}) {
    const request_id = crypto.randomUUID();
    this.process.send({ type: "control_request", request_id, request: { subtype, ...fields } });
    return this.waitFor(
      () => this.lines("control_response").find((line) => line.response.request_id === request_id)?.response,
    );
  }

  /** The next request of this subtype from rein. */
  async nextRequest(subtype: string) {
    const { request_id, request } = await this.waitFor(() =>
      this.lines("control_request").find(
        (line) => line.request.subtype === subtype && !this.taken.has(line.request_id),
      ),
    );
    this.taken.add(request_id);
    const reply = (fields: object) =>
      this.process.send({ type: "control_response", response: { request_id, ...fields } });
    return {
      id: request_id,
      request,
      answer: (response: unknown) => reply({ subtype: "success", response }),
      fail: (error: string) => reply({ subtype: "error", error }),
    };
  }

  say(content: unknown, fields: JsonObject = {}) {
    this.process.send({ type: "user", session_id: "", message: { role: "user", content }, ...fields });
  }

  nextResult() {
    const index = this.results++;
    return this.waitFor(() => this.lines("result")[index]);
  }

  ask(content: unknown, fields?: JsonObject) {
    this.say(content, fields);
    return this.nextResult();
  }

  /** The lines so far with this type or subtype. */
  lines(kind: string) {
    const { stdout } = this.process;
    const lines = stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((line) => line.type === kind || line.subtype === kind);
  }

  private waitFor<Found>(find: () => Found) {
    return until(find, { explain: () => `${find}\n${this.process.stdout.slice(-3000)}\n${this.process.stderr}` });
  }
}
