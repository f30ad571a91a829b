import { defineTool, oneLine, type Tool, ToolError } from "@rein/core";
import * as z from "zod";
import description from "./texts/ask-user-question.md" with { type: "text" };

export function askUserQuestionTool(): Tool {
  const option = z.object({ label: z.string(), description: z.string().default(""), preview: z.string().optional() });
  const question = z.object({
    question: z.string(),
    header: z.string().describe("A label of up to 12 characters"),
    multiSelect: z.boolean().default(false),
    options: z.array(option).min(2).max(4),
  });
  const asked = z.object({ questions: z.array(question).min(1).max(4) });
  const { $schema: _dialect, ...jsonSchema } = z.toJSONSchema(asked, { io: "input" });

  return defineTool({
    name: "AskUserQuestion",
    description,
    // The front end adds the answers, so the model is not shown those fields.
    input: asked.extend({
      answers: z
        .record(z.string(), z.union([z.string(), z.array(z.string()).transform((labels) => labels.join(", "))]))
        .optional(),
      annotations: z.record(z.string(), z.looseObject({ notes: z.string().optional() })).optional(),
    }),
    jsonSchema,
    access: () => ({ kind: "interactive" }),
    title: ({ questions }) => oneLine(questions[0]?.question ?? "", 80),
    run({ questions, answers = {}, annotations }) {
      if (Object.keys(answers).length === 0)
        throw new ToolError("The user gave no answer. Use your best judgement, and say what you chose.");
      return { questions, answers, annotations };
    },
    render: ({ answers, annotations }) =>
      [
        "The user answered:",
        ...Object.entries(answers).map(([text, answer]) => {
          const notes = annotations?.[text]?.notes;
          return `- ${text} ${answer}${notes ? ` (${notes})` : ""}`;
        }),
      ].join("\n"),
  });
}
