const FRAMES = 24;

/** The calls that are under way, innermost first, as V8 saw them: before any source map. */
export function callSites(below: (...values: never[]) => unknown = callSites): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = FRAMES;
  try {
    const holder = { stack: [] };
    Error.captureStackTrace(holder, below);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
