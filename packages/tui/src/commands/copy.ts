import { plural, printable, textOf, UserError } from "@rein/core";
import type { App } from "../app.ts";
import { pick } from "../dialogs/prompts.ts";
import type { Stage } from "../stage.ts";

export async function run(app: App): Promise<void> {
  const { stage, agent } = app;
  const reply = agent.session.transcript.live
    .map((entry) => (entry.type === "assistant" ? textOf(entry.message.content) : ""))
    .findLast(Boolean);
  if (!reply) throw new UserError("There is no reply to copy yet.");

  const blocks: string[] = [];
  Bun.markdown.render(reply, { code: (code) => void blocks.push(code.replace(/\n$/, "")) });
  const options = [reply, ...blocks].map((value, index) => ({
    label: index === 0 ? "The whole reply" : value,
    detail: plural(value.split("\n").length, "line"),
    value,
  }));
  const text =
    blocks.length > 0 ? await stage.dialogs.open((exchange) => pick(exchange, { title: "Copy", options })) : reply;
  if (text !== undefined) app.say(await copy(stage, printable(text)));
}

/** Uses the desktop's own program where there is one, and otherwise asks the terminal, which works over SSH. */
async function copy({ config: { env }, tty }: Stage, text: string): Promise<string> {
  const programs = [
    env.WAYLAND_DISPLAY && ["wl-copy"],
    env.DISPLAY && ["xclip", "-selection", "clipboard"],
    env.TMUX && ["tmux", "load-buffer", "-w", "-"],
  ];
  const command = programs.find((words) => words && Bun.which(words[0] ?? "", { PATH: env.PATH }));
  const stdin = Buffer.from(text);
  if (command && (await Bun.spawn(command, { env, stdin, stdout: "ignore", stderr: "ignore" }).exited) === 0) {
    return "Copied.";
  }
  tty.write(`\x1b]52;c;${stdin.toString("base64")}\x07`);
  return "Sent to the terminal's clipboard. Some terminals must be told to allow that.";
}
