import { lowerBound } from '../core/lower-bound.js';
import type { Block, InputPart, Mark } from './block.js';

/** A row at which reading can start, in any process that has opened the same files. */
export interface Bookmark {
  /** Counted over all the files. */
  readonly row: number;
  readonly part: number;
  /** Absent at the start of a file. */
  readonly mark?: Mark;
}

/** The places that passes over some files have come by. */
export class Bookmarks {
  private readonly all: Bookmark[] = [{ row: 0, part: 0 }];
  private readonly rows = [0];

  /** Keeps a bookmark that lies beyond all the others. */
  add(bookmark: Bookmark): void {
    if (bookmark.row <= this.rows[this.rows.length - 1]) return;
    this.all.push(bookmark);
    this.rows.push(bookmark.row);
  }

  /** For when the files' rows have changed. */
  clear(): void {
    this.all.length = 1;
    this.rows.length = 1;
  }

  /** The last that is not past `row`. */
  nearest(row: number): Bookmark {
    return this.all[lowerBound(this.rows, row + 1) - 1];
  }
}

export interface Files {
  readonly parts: readonly InputPart[];
  readonly bookmarks: Bookmarks;
}

export interface PlacedBlock {
  readonly block: Block;
  readonly part: number;
  readonly firstRow: number;
}

/** The blocks of all the files, from one that starts at `row` or before it. The caller must stop by `until`. */
export async function* blocksFrom(
  { parts, bookmarks }: Files,
  row: number,
  wantedOf: (part: number) => readonly number[],
  until = Infinity,
): AsyncGenerator<PlacedBlock, undefined> {
  const start = bookmarks.nearest(row);
  let firstRow = start.row;
  for (let part = start.part; part < parts.length; part++) {
    if (part > start.part) bookmarks.add({ row: firstRow, part });
    const mark = part === start.part ? start.mark : undefined;
    for await (const block of parts[part].blocks(wantedOf(part), mark, Math.max(1, until - firstRow))) {
      if (block.mark) bookmarks.add({ row: firstRow, part, mark: block.mark });
      yield { block, part, firstRow };
      firstRow += block.rows;
    }
  }
}
