import { InputError } from '../core/errors.js';
import { breathe, type Run } from '../core/run.js';
import type { Block } from './block.js';
import { blocksFrom, type Files, type PlacedBlock } from './bookmarks.js';
import { columnFinder } from './names.js';

/** Fetches rows as the input spells them. It stays where it stopped, so calls for ever later rows cost one pass. */
export class CellReader {
  /** For each file, where it has the first one's columns. */
  private readonly columns: number[][];
  private pass: AsyncGenerator<PlacedBlock, undefined> | undefined;
  private current: PlacedBlock | undefined;

  constructor(private readonly files: Files) {
    const { parts } = files;
    this.columns = parts.map((part) => parts[0].names.map(columnFinder(part.names, part.title)));
  }

  /** The cells of these rows, in the order asked. */
  async read(rows: ArrayLike<number>, run: Run): Promise<string[][]> {
    const wanted = [...new Set(Array.from(rows))].sort((a, b) => a - b);
    const canPick = this.files.parts.every(({ pick }) => pick);
    const cells = await (canPick ? this.picked(wanted, run) : this.passed(wanted, run));
    if (cells.length < wanted.length) {
      throw new InputError(
        `The input has no row ${wanted[cells.length] + 1}.`,
        'Did it change while it was being read?',
      );
    }
    const places = new Map(wanted.map((row, place) => [row, place]));
    return Array.from(rows, (row) => cells[places.get(row) as number]);
  }

  async close(): Promise<void> {
    await this.pass?.return(undefined);
    this.current = undefined;
  }

  private cellsOf(part: number, block: Block, row: number): string[] {
    return this.columns[part].map((column) => block.cell(row, column));
  }

  private async picked(wanted: readonly number[], run: Run): Promise<string[][]> {
    const cells: string[][] = [];
    let rowsBefore = 0;
    for (const [index, part] of this.files.parts.entries()) {
      const own = wanted.map((row) => row - rowsBefore).filter((row) => row >= 0 && row < part.expectedRows);
      for await (const block of own.length > 0 && part.pick ? part.pick(own) : []) {
        for (let row = 0; row < block.rows; row++) cells.push(this.cellsOf(index, block, row));
        await breathe(run);
      }
      rowsBefore += part.expectedRows;
    }
    return cells;
  }

  private async passed(wanted: readonly number[], run: Run): Promise<string[][]> {
    const cells: string[][] = [];
    while (cells.length < wanted.length) {
      const found = await this.blockWith(wanted[cells.length], run);
      if (!found) break;
      const { part, block, firstRow } = found;
      while (wanted[cells.length] < firstRow + block.rows) {
        cells.push(this.cellsOf(part, block, wanted[cells.length] - firstRow));
      }
    }
    return cells;
  }

  private async blockWith(row: number, run: Run): Promise<PlacedBlock | undefined> {
    const { files, current } = this;
    const endOf = ({ firstRow, block }: PlacedBlock): number => firstRow + block.rows;
    if (!current || row < current.firstRow || files.bookmarks.nearest(row).row > endOf(current)) {
      await this.close();
      this.pass = blocksFrom(files, row, (part) => this.columns[part]);
    }
    while (!this.current || row >= endOf(this.current)) {
      await breathe(run);
      this.current = (await this.pass?.next())?.value;
      if (!this.current) break;
    }
    return this.current;
  }
}
