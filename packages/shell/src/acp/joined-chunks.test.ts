import { expect, test } from "vitest";
import { JoinedChunks } from "./joined-chunks.ts";

const chunk = (sessionUpdate, text) => ({ sessionUpdate, content: { type: "text", text } });
const said = (text) => chunk("agent_message_chunk", text);
const thought = (text) => chunk("agent_thought_chunk", text);

test("neighbours of one kind are joined, the order stays, and the last text goes out unasked", async () => {
  const sent: unknown[] = [];
  const chunks = new JoinedChunks((update) => sent.push(update));
  const plan = { sessionUpdate: "plan", entries: [] };
  for (const update of [thought("a"), thought("b"), said("c"), said("d"), plan, said("e")]) chunks.add(update as never);

  await expect.poll(() => sent).toEqual([thought("ab"), said("cd"), plan, said("e")]);
});
