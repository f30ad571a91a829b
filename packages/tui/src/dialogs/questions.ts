import type { JsonObject, PermissionAnswer } from "@rein/core";
import { askText, choose, chooseSeveral, type Option, paragraph } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

/** As the AskUserQuestion tool has validated it. */
interface Question {
  question: string;
  header?: string;
  multiSelect?: boolean;
  options: { label: string; description?: string; preview?: string }[];
}

const OTHER = Symbol("an answer in the person's own words");

export async function askUserQuestions(exchange: Exchange, input: JsonObject): Promise<PermissionAnswer> {
  const questions = input.questions as Question[];
  const answers: Record<string, string> = {};
  for (const [index, question] of questions.entries()) {
    const count = questions.length > 1 ? ` (${index + 1} of ${questions.length})` : "";
    const answer = await askOne(exchange, question, `${question.header || "Question"}${count}`);
    if (answer === undefined) return { behavior: "deny", message: "The user chose not to answer.", interrupt: true };
    answers[question.question] = answer;
  }
  return { behavior: "allow", updatedInput: { ...input, answers } };
}

async function askOne(exchange: Exchange, question: Question, title: string): Promise<string | undefined> {
  const previews = question.options.flatMap(({ label, preview }) => (preview ? `${label}:\n${preview}` : []));
  const panel = { title, body: paragraph([question.question, ...previews].join("\n\n")) };
  const options: Option<string | typeof OTHER | undefined>[] = [
    ...question.options.map(({ label, description }) => ({ label, detail: description, value: label })),
    { label: "Something else", value: OTHER },
  ];
  while (true) {
    const choices = { ...panel, options };
    const chosen = question.multiSelect ? await chooseSeveral(exchange, choices) : [await choose(exchange, choices)];
    if (chosen?.[0] === undefined) return undefined;
    const own = chosen.includes(OTHER) ? await askText(exchange, panel) : undefined;
    if (own || !chosen.includes(OTHER)) return chosen.map((one) => (one === OTHER ? own : one)).join(", ");
  }
}
