// The build copies the library for CDK Terrain, with that name in place of this one: see scripts/terrain.mjs.
export const CORE: string = "cdktf";

/** The package's entry for a core. */
export function entryFor(core = CORE): string {
  return core === "cdktn" ? "cdktf-provision/cdktn" : "cdktf-provision";
}

export function adviceFor(core: string): string {
  const entry = entryFor(core);
  return `With ${core}, import from "${entry}", and not from "${entryFor()}". Its other entries are ${entry}/aws, /grid and /testing.`;
}

export function isInstalled(name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}

// Each entry imports this file first, so that a missing core gets this message and not Node's.
if (!isInstalled(CORE)) {
  const other = CORE === "cdktn" ? "cdktf" : "cdktn";
  throw new Error(
    `${CORE} is not installed. ${isInstalled(other) ? adviceFor(other) : `Run: npm install ${CORE} constructs`}`,
  );
}
