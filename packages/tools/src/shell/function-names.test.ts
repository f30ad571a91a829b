import { expect, test } from "vitest";
import { functionDetector } from "./function-names.ts";

const mayCall = functionDetector(["nvm", "_cmd_x"], ["alias a='b -x'", "alias b='nvm use'", "alias ls='ls -F'"]);

test.for(["nvm use", "x=$(nvm current)", "cd x&&a", ". ./env", "source env", 'x=x; "_cmd_$x"', "if $run; then :; fi"])(
  "`%s` may call a function",
  (command) => expect(mayCall(command)).toBe(true),
);

test.for(["ls .", "echo $HOME $((1+1))", "git add . && cat .nvmrc"])("`%s` does not", (command) =>
  expect(mayCall(command)).toBe(false),
);
