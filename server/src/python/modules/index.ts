/** The modules that are part of the language, or that need the evaluator's insides. The rest are in stdlib/. */
import { builtinException } from "../builtins/exceptions";
import { builtins } from "../builtins/functions";
import type { Library } from "../library";
import { abc, abstractCollections } from "./abstract";
import { contextlib } from "./contextlib";
import { dataclasses } from "./dataclasses";
import { enumModule } from "./enum";
import { environmentMembers } from "./environ";
import { importlib, importlibUtil, pkgutil, sys } from "./importing";
import { inspect, types } from "./inspect";
import { namedtuple } from "./namedTuple";
import { pydantic } from "./pydantic";
import { pydanticSettings } from "./settings";
import { typing } from "./typing";

export const CORE_LIBRARY: Library = {
  modules: {
    builtins: () => builtins(),
    abc: () => abc(),
    collections: () => ({ namedtuple }),
    "collections.abc": () => abstractCollections(),
    contextlib: () => contextlib(),
    dataclasses: () => dataclasses(),
    enum: () => enumModule(),
    importlib: () => importlib(),
    "importlib.util": () => importlibUtil(),
    inspect: () => inspect(),
    os: () => environmentMembers(),
    pkgutil: () => pkgutil(),
    pydantic: () => ({ ...pydantic(), ...pydanticSettings() }),
    "pydantic.v1": () => ({ ...pydantic(), ...pydanticSettings() }),
    "pydantic.dataclasses": () => dataclasses(),
    pydantic_settings: () => pydanticSettings(),
    sys: () => sys(),
    types: () => types(),
    typing: () => typing(),
    typing_extensions: () => typing(),
  },
  fallback: (module, name) => (module === "builtins" ? builtinException(name) : undefined),
};
