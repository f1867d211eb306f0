import type { Library } from "../library";

export const STANDARD_LIBRARY: Library = { modules: {} };
