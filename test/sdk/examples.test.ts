import { readFileSync } from "node:fs";
import {
  BINARY,
  call,
  expect,
  lacks,
  REPOSITORY,
  say,
  test,
  textOf,
  toolNamesOf,
  type World,
} from "../support/fixture.ts";

const example = (name: string) =>
  JSON.parse(JSON.stringify(Bun.YAML.parse(readFileSync(`${REPOSITORY}/docs/examples/${name}`, "utf8"))));
const HOOK = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ~/hook-ran" }] }] } };

function publish(world: World) {
  const program = `#!/bin/sh\nexec '${BINARY}' "$@"\n`;
  world.write({ "~/download": program });
  return { REIN_URL: `file://${world.path("~/download")}`, REIN_SHA256: Bun.SHA256.hash(program, "hex") };
}

test.skipIf(lacks("curl"))(
  "the GitHub job's steps review a change without running the project's hooks",
  async ({ world }) => {
    world.initGit({ "a.txt": "old\n" });
    const BASE = world.git("rev-parse", "HEAD");
    world.initGit({ "a.txt": "new\n", ".claude/settings.json": HOOK });
    const model = await world.serve([say("No faults.")]);
    const env = { ...publish(world), BASE, RUNNER_TEMP: world.tmp, GITHUB_STEP_SUMMARY: world.path("~/summary") };

    for (const { run } of example("github-actions.yml").jobs.review.steps.slice(1)) {
      expect(await world.run(["-eo", "pipefail", "-c", run], { program: "bash", env })).toMatchObject({ code: 0 });
    }

    expect(textOf(model.request(0))).toContain("+new");
    expect(toolNamesOf(model.request(0)).sort()).toEqual(["Glob", "Grep", "Read"]);
    expect([world.read("~/summary"), world.exists("~/hook-ran")]).toEqual(["No faults.\n", false]);
  },
);

test.skipIf(lacks("curl"))(
  "the Kubernetes Job's steps push the change to the repository of their index",
  async ({ world }) => {
    world.initGit({ "a.txt": "old\n", ".claude/settings.json": HOOK });
    world.write({ "~/work/.keep": "" });
    await world.serve([
      call("Write", { file_path: world.path("~/work/repository/b.txt"), content: "added" }),
      say("done"),
    ]);
    const [{ data }, job] = example("kubernetes-job.yaml");
    const REPOSITORIES = `file:///not/this/one\n\nfile://${world.project}\n`;
    const env = { ...data, ...publish(world), REPOSITORIES, JOB_COMPLETION_INDEX: "1", HOME: world.home };
    const { initContainers, containers } = job.spec.template.spec;

    for (const { command, args } of [...initContainers, ...containers]) {
      const [program, ...options] = command;
      expect(await world.run([...options, ...args], { program, env, cwd: "~/work" })).toMatchObject({ code: 0 });
    }

    expect([world.git("show", `${data.BRANCH}:b.txt`), world.exists("~/hook-ran")]).toEqual(["added", false]);
  },
);
