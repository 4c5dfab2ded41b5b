/** The heading of a column that we add to the input's. It gets a prefix where the input has the same name. */
export function ownName(name: string, inputNames: readonly string[]): string {
  const isTaken = inputNames.some((each) => each.toLowerCase() === name.toLowerCase());
  return isTaken ? ownName(`fraudlens_${name}`, inputNames) : name;
}
