import assert from "node:assert/strict";
import { cartTotal } from "./cart.js";

const tea = { cents: 450, quantity: 1 };
const mugs = { cents: 800, quantity: 3 };

assert.equal(cartTotal([]), 0);
assert.equal(cartTotal([tea], 10), 405);
assert.equal(cartTotal([tea, mugs]), 2850);
console.log("3 checks passed");
