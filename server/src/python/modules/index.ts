/** The modules that are part of the language, or that need the evaluator's insides. The rest are in stdlib/. */
import { builtinException } from "../builtins/exceptions";
import { builtins } from "../builtins/functions";
import type { Library } from "../library";
import { abc, abstractCollections } from "./abstract";
import { adapters } from "./adapters";
import { aliasGenerators } from "./annotated";
import { contextlib } from "./contextlib";
import { dataclasses } from "./dataclasses";
import { decouple } from "./decouple";
import { enumModule } from "./enum";
import { environmentMembers } from "./environ";
import { frameMembers } from "./frames";
import { importlib, importlibUtil, pkgutil, sys } from "./importing";
import { inspect, types } from "./inspect";
import { namedtuple } from "./namedTuple";
import { pydantic } from "./pydantic";
import { importlibResources, pkgResources } from "./resources";
import { pydanticSettings } from "./settings";
import { typing } from "./typing";

export const CORE_LIBRARY: Library = {
  modules: {
    builtins,
    abc,
    collections: () => ({ namedtuple }),
    "collections.abc": abstractCollections,
    contextlib,
    dataclasses,
    decouple,
    enum: enumModule,
    importlib,
    "importlib.util": importlibUtil,
    "importlib.resources": importlibResources,
    importlib_resources: importlibResources,
    pkg_resources: pkgResources,
    inspect: () => ({ ...inspect(), ...frameMembers() }),
    os: environmentMembers,
    pkgutil,
    pydantic: () => ({ ...pydantic(), ...adapters(), ...pydanticSettings() }),
    "pydantic.v1": () => ({ ...pydantic(), ...adapters(), ...pydanticSettings() }),
    "pydantic.alias_generators": aliasGenerators,
    "pydantic.dataclasses": () => dataclasses(true),
    pydantic_settings: pydanticSettings,
    sys,
    types,
    typing,
    typing_extensions: typing,
  },
  fallback: (module, name) => (module === "builtins" ? builtinException(name) : undefined),
};
