import { dirname } from "node:path";
import { expect, test } from "vitest";
import { ROOT, SHARED_CACHE } from "../../scripts/build/paths.ts";
import { bash } from "./scratch-shell.ts";

test("npm start runs rein in the caller's directory, with its arguments, stdin and status", async () => {
  const { stdout } = await bash(`
    export PATH='${process.env.PATH}' XDG_CACHE_HOME='${dirname(SHARED_CACHE)}' npm_config_update_notifier=false
    export REIN_QUICK_BUILD='${process.env.REIN_QUICK_BUILD ?? ""}'
    echo 'two words' >here.txt
    start() { npm --prefix '${ROOT}' start -s -- --ripgrep "$@"; }
    start -l 'two words' </dev/null; echo hay | start hay; start pin here.txt; echo $?`);
  expect(stdout).toBe("here.txt\nhay\n1\n");
});
