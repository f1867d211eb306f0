import { serve } from "../lsp/server";
import { UserError } from "../userError";
import type { Flags } from "./arguments";
import { overridesOf } from "./open";

export async function run(argument: string | undefined, flags: Flags): Promise<number> {
  if (argument !== undefined || !flags.stdio) throw new UserError("start the server as: dagshift lsp --stdio");
  await serve(overridesOf(flags));
  return 0;
}
