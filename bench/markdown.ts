export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeadings(headings: readonly string[]): void {
  printRow(headings);
  printRow(headings.map(() => '---'));
}
