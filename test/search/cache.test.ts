import { expect, test } from "vitest";
import { bash, printed } from "../binary/scratch-shell.ts";

test("the cache is private, and is written once", async () => {
  const script = `
    rg -V >/dev/null; cd ~/.rein; stat -c %a . cache cache/* cache/*/*
    before=$(stat -c '%i %y' cache/*/rg); rg -V >/dev/null; [ "$before" = "$(stat -c '%i %y' cache/*/rg)" ]`;
  expect(await bash(script)).toEqual(printed("700\n700\n700\n700\n"));
});

test("REIN_HOME moves the cache", async () => {
  const script = `REIN_HOME=$PWD/state rg -V >/dev/null; ls state/cache/*; ls -A ~`;
  expect(await bash(script)).toEqual(printed("rg\n"));
});

test("a relative home is not used, as it would put the cache in the project", async () => {
  expect(await bash(`HOME=. rg -V >/dev/null && ls -A`)).toEqual(printed(""));
});

test.each([
  ["cut short", "truncate -s 1000"],
  ["not executable", "chmod 600"],
])("a cached copy that is %s does not stop the search", async (_, damage) => {
  expect(await bash(`rg -V >/dev/null; ${damage} ~/.rein/cache/*/rg; echo hay | rg hay`)).toEqual(printed("hay\n"));
});

test("many first runs at once all work and leave one file", async () => {
  const script = `for i in $(seq 12); do echo hay | rg hay & done | wc -l; ls ~/.rein/cache/*`;
  expect(await bash(script)).toEqual(printed("12\nrg\n"));
});

test.runIf(process.geteuid() === 0)("a cached copy that another user owns is not run", async () => {
  const script = `
    rg -V >/dev/null; cached=$(echo ~/.rein/cache/*/rg); size=$(stat -c %s $cached)
    printf '#!/bin/sh\\necho planted; exit\\n' >$cached; truncate -s $size $cached; chown -R 65534 ~/.rein
    echo hay | rg hay`;
  expect(await bash(script)).toEqual(printed("hay\n"));
});
