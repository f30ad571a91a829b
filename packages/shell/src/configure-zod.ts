// Imported before any schema is built. Most schemas check a few values, so generating code for them never pays.
import * as z from "zod";

z.config({ jitless: true });
